#include "net/handshake.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>

// Sixteen bytes in base64: 22 digits and two of padding.
static bool is_key(const char *key) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    return key && strspn(key, digits) == 22 && strcmp(key + 22, "==") == 0;
}

static bool check_request(tw_exchange *exchange) {
    const tw_http_request *request = tw_exchange_request(exchange);
    if (!tw_http_header_lists(request, "Upgrade", "websocket") ||
        !tw_http_header_lists(request, "Connection", "upgrade") ||
        !tw_http_header_lists(request, "Sec-WebSocket-Version", "13")) {
        tw_exchange_add_header(exchange, "Upgrade", "websocket");
        tw_exchange_add_header(exchange, "Sec-WebSocket-Version", "13");
        tw_exchange_answer_text(exchange, 426, "this address takes a WebSocket of version 13\n");
        return false;
    }
    if (strcmp(tw_http_method(request), "GET") != 0 || !tw_http_is_version_1_1(request) ||
        !tw_http_header(request, "Host") || !is_key(tw_http_header(request, "Sec-WebSocket-Key"))) {
        tw_exchange_answer_text(
            exchange, 400,
            "a WebSocket handshake is an HTTP/1.1 GET with a Host and a Sec-WebSocket-Key\n");
        return false;
    }
    return true;
}

static void add_accept_header(tw_exchange *exchange) {
    char text[64];
    int length = snprintf(text, sizeof text, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
                          tw_http_header(tw_exchange_request(exchange), "Sec-WebSocket-Key"));
    unsigned char digest[SHA_DIGEST_LENGTH];
    if (!SHA1((const unsigned char *)text, (size_t)length, digest)) {
        abort(); // out of memory, as in base/alloc.h
    }
    EVP_EncodeBlock((unsigned char *)text, digest, sizeof digest);
    tw_exchange_add_header(exchange, "Sec-WebSocket-Accept", text);
}

tw_websocket *tw_accept_websocket(tw_exchange *exchange, const tw_websocket_limits *limits) {
    if (!check_request(exchange)) {
        return NULL;
    }
    tw_exchange_add_header(exchange, "Upgrade", "websocket");
    tw_exchange_add_header(exchange, "Connection", "Upgrade");
    add_accept_header(exchange);
    bool compresses =
        limits->may_compress && tw_deflate_is_offered(tw_http_header(tw_exchange_request(exchange),
                                                                     "Sec-WebSocket-Extensions"));
    if (compresses) {
        tw_exchange_add_header(exchange, "Sec-WebSocket-Extensions", TW_DEFLATE_ANSWER);
    }
    tw_buffer early = {0};
    tw_stream *stream = tw_exchange_switch_protocols(exchange, &early);
    tw_websocket *socket = stream ? tw_websocket_open(stream, limits, &early, compresses) : NULL;
    tw_buffer_free(&early);
    return socket;
}
