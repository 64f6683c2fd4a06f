// The input is what a client sends to a server that echoes, over a socket pair, after three bytes
// that say what goes in front of it (nothing, or a handshake) and where it is split. The server
// must understand the same whether or not it is split, must take exactly the messages that frames.c
// finds, and must send back frames that hold those messages.
#include "fuzz.h"

#include <unistd.h>

#include "base/alloc.h"
#include "frames.h"
#include "net/frame.h"
#include "net/handshake.h"

enum { LONGEST = 1000, NEVER_MS = 3600000, CHOICES = 3, SMALL_PIECES = 12, IDLE_TURNS = 3 };
enum { CLOSE_FRAME = 0x88 };

#define HANDSHAKE                                                                                  \
    "GET /ws HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"                 \
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"

static const char *const openings[] = {
    "", HANDSHAKE "\r\n", HANDSHAKE "Sec-WebSocket-Extensions: permessage-deflate\r\n\r\n"};

typedef struct {
    uv_loop_t *loop;
    tw_traffic traffic;
    int peer;
    tw_websocket *socket;
    tw_buffer requests; // as the server understood them
    tw_buffer messages;
    tw_buffer answers; // as the client got them
    bool has_hung_up;
} connection;

static void on_message(void *context, const char *text, size_t length) {
    connection *test = context;
    add_message(&test->messages, text, length);
    tw_buffer frame = {0};
    size_t start = tw_frame_begin(&frame);
    tw_buffer_add(&frame, text, length);
    tw_frame_end(&frame, start);
    tw_websocket_send(test->socket, &frame);
    tw_buffer_free(&frame);
}

static void on_violation(void *context, const char *reason) {
    (void)context;
    REQUIRE(reason && *reason, "a violation has no reason");
}

static void ignore(void *context) {
    (void)context;
}

static void note_request(const tw_http_request *request, tw_buffer *out) {
    static const char *const headers[] = {"Host", "Origin", "Authorization"};
    char *room = tw_http_query(request, "room");
    tw_buffer_printf(out, "%s %s room=%s\n", tw_http_method(request), tw_http_path(request),
                     room ? room : "(none)");
    free(room);
    for (size_t i = 0; i < TW_COUNT(headers); i++) {
        const char *value = tw_http_header(request, headers[i]);
        tw_buffer_printf(out, "%s: %s\n", headers[i], value ? value : "(none)");
    }
    const tw_buffer *body = tw_http_body(request);
    REQUIRE(body->length <= LONGEST, "a body of %zu bytes", body->length);
    add_message(out, body->data, body->length);
}

static void on_request(void *context, tw_exchange *exchange) {
    static const tw_websocket_handlers handlers = {.on_message = on_message,
                                                   .on_violation = on_violation,
                                                   .on_drained = ignore,
                                                   .on_closed = ignore};
    static const tw_websocket_limits limits = {.max_message_bytes = LONGEST,
                                               .max_queued_bytes = SIZE_MAX,
                                               .frames_per_second = SIZE_MAX,
                                               .bytes_per_second = SIZE_MAX,
                                               .silence_ms = NEVER_MS,
                                               .closing_ms = NEVER_MS,
                                               .may_compress = true};
    connection *test = context;
    const tw_http_request *request = tw_exchange_request(exchange);
    note_request(request, &test->requests);
    if (strcmp(tw_http_path(request), "/ws") != 0) {
        tw_exchange_add_header(exchange, "Location", tw_http_path(request));
        tw_exchange_answer_text(exchange, 200, "fine\n");
    } else if ((test->socket = tw_accept_websocket(exchange, &limits))) {
        tw_websocket_set_handlers(test->socket, &handlers, test);
    }
}

// A socket pair has no delay, so the server has done all it can once a few turns move no byte.
static void send_piece(connection *test, tw_buffer *rest, size_t length) {
    length = length < rest->length ? length : rest->length;
    if (length == 0) {
        return;
    }
    REQUIRE(send(test->peer, rest->data, length, MSG_NOSIGNAL) == (ssize_t)length ||
                test->has_hung_up,
            "the socket is full");
    rest->data += length;
    rest->length -= length;
    for (int idle = 0; idle < IDLE_TURNS; idle++) {
        uv_run(test->loop, UV_RUN_NOWAIT);
        char bytes[4096];
        ssize_t count = read(test->peer, bytes, sizeof bytes);
        tw_buffer_add(&test->answers, bytes, count > 0 ? (size_t)count : 0);
        test->has_hung_up |= count == 0;
        idle = count > 0 ? 0 : idle;
    }
}

static void converse(connection *test, tw_buffer bytes, size_t first_piece, size_t small_piece) {
    static uv_loop_t loop;
    REQUIRE(loop.data || uv_loop_init(&loop) == 0, "no loop");
    loop.data = test->loop = &loop;
    tw_net net;
    tw_net_init(&net, &loop, &test->traffic);
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "no socket pair");
    test->peer = ends[0];
    tw_http_config config = {.request_ms = NEVER_MS,
                             .stall_ms = NEVER_MS,
                             .max_body_bytes = LONGEST,
                             .on_request = on_request,
                             .context = test};
    tw_http_serve(tw_stream_open(&net, ends[1]), &config);
    send_piece(test, &bytes, first_piece);
    for (int i = 0; i < SMALL_PIECES; i++) {
        send_piece(test, &bytes, small_piece);
    }
    send_piece(test, &bytes, bytes.length);
    close(test->peer);
    uv_run(&loop, UV_RUN_DEFAULT);
    REQUIRE(test->traffic.streams == 0, "the server has not noticed that the client is gone");
    tw_net_close(&net);
}

static void require_messages(connection *test, tw_buffer frames, frame_rules rules) {
    tw_buffer found = {0};
    read_messages(frames, rules, &found);
    require_same(&test->messages, &found,
                 rules.are_masked ? "taken, and sent by the client" : "taken, and echoed");
    tw_buffer_free(&found);
}

static void check_frames(connection *test, tw_buffer sent, bool compresses) {
    require_messages(test, sent, (frame_rules){true, compresses, LONGEST});
    const char *answers = tw_buffer_text(&test->answers);
    const char *blank_line = strstr(answers, "\r\n\r\n");
    REQUIRE(blank_line && strncmp(answers, "HTTP/1.1 101 ", 13) == 0, "%s", answers);
    size_t head = (size_t)(blank_line + 4 - answers);
    require_messages(test, (tw_buffer){test->answers.data + head, test->answers.length - head, 0},
                     (frame_rules){false, compresses, 2 * LONGEST});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < CHOICES) {
        return 0;
    }
    size_t opening = data[0] % TW_COUNT(openings);
    tw_buffer sent = {(char *)data + CHOICES, size - CHOICES, 0};
    tw_buffer bytes = {0};
    tw_buffer_add_text(&bytes, openings[opening]);
    size_t first_piece = bytes.length + data[1];
    tw_buffer_add(&bytes, sent.data, sent.length);
    connection tests[2] = {0};
    converse(&tests[0], bytes, bytes.length, 0);
    converse(&tests[1], bytes, first_piece, 1 + data[2] % 16);
    require_same(&tests[0].requests, &tests[1].requests, "requests, whole and split");
    require_same(&tests[0].messages, &tests[1].messages, "messages, whole and split");
    // wslay skips two bytes of each piece of a close frame, so how soon it finds a reason that is
    // not UTF-8 depends on the split.
    REQUIRE(tests[0].has_hung_up == tests[1].has_hung_up || memchr(data, CLOSE_FRAME, size),
            "only one was hung up on");
    for (connection *test = tests; test < tests + TW_COUNT(tests); test++) {
        if (opening > 0) {
            check_frames(test, sent, opening == 2);
        }
        tw_buffer_free(&test->requests);
        tw_buffer_free(&test->messages);
        tw_buffer_free(&test->answers);
    }
    tw_buffer_free(&bytes);
    return 0;
}
