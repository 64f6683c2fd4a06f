// Messages that go out one after the other often differ in their first bytes only, as one delta
// does for the players of a room. So a message's head is stored as it is, and its body is
// compressed only if it is not the last one's.
#include "net/deflate.h"

#include <stdint.h>
#include <stdlib.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"
#include "net/frame.h"

enum {
    SHORTEST_COMPRESSED = 256,
    HEAD_BYTES = 56,
    RAW_WINDOW = -15,
    MEMORY_LEVEL = 6, // its table is cleared for every message
    CHUNK = 16 << 10,
};

// Ends a flushed stream, and is left off on the wire.
static const char flush_mark[] = {0, 0, (char)0xff, (char)0xff};

struct tw_deflate {
    z_stream deflater;
    z_stream inflater;
    tw_buffer body;
    tw_buffer packed_body;
    tw_buffer frames;
    tw_buffer text;
};

static bool is_word(const char *at, size_t length, const char *word) {
    return length == strlen(word) && strncasecmp(at, word, length) == 0;
}

// An offer that limits our window, or has an unknown parameter, is declined.
static bool is_acceptable(const char *offer) {
    bool is_first = true;
    for (const char *at = offer; is_first || *at == ';';
         at += strcspn(at, ";,"), is_first = false) {
        at += !is_first;
        at += strspn(at, " \t");
        size_t length = strcspn(at, " \t=;,");
        if (is_first ? !is_word(at, length, "permessage-deflate")
                     : !is_word(at, length, "client_max_window_bits") &&
                           !is_word(at, length, "client_no_context_takeover") &&
                           !is_word(at, length, "server_no_context_takeover")) {
            return false;
        }
    }
    return true;
}

bool tw_deflate_is_offered(const char *offers) {
    while (offers && !is_acceptable(offers)) {
        const char *comma = strchr(offers, ',');
        offers = comma ? comma + 1 : NULL;
    }
    return offers != NULL;
}

tw_deflate *tw_deflate_new(void) {
    tw_deflate *codec = tw_alloc(sizeof *codec);
    if (deflateInit2(&codec->deflater, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK ||
        inflateInit2(&codec->inflater, RAW_WINDOW) != Z_OK) {
        abort(); // out of memory, as in base/alloc.h
    }
    return codec;
}

void tw_deflate_free(tw_deflate *codec) {
    if (codec) {
        deflateEnd(&codec->deflater);
        inflateEnd(&codec->inflater);
        tw_buffer_free(&codec->body);
        tw_buffer_free(&codec->packed_body);
        tw_buffer_free(&codec->frames);
        tw_buffer_free(&codec->text);
        free(codec);
    }
}

// Feeds the bytes to zlib until it has no more to give, or `out` is past `limit`. Gives its status.
static int pump(z_stream *stream, int (*step)(z_stream *, int), const char *bytes, size_t length,
                tw_buffer *out, size_t limit) {
    stream->next_in = (const Bytef *)bytes;
    stream->avail_in = (uInt)length;
    int status;
    do {
        stream->next_out = (Bytef *)tw_buffer_reserve(out, CHUNK);
        stream->avail_out = CHUNK;
        status = step(stream, Z_SYNC_FLUSH);
        out->length += CHUNK - stream->avail_out;
    } while (status == Z_OK && stream->avail_out == 0 && out->length <= limit);
    return status == Z_BUF_ERROR ? Z_OK : status; // it only had nothing to do
}

static bool ends_with_last_body(const tw_deflate *codec, const char *text, size_t length) {
    const tw_buffer *body = &codec->body;
    return body->length > 0 && body->length <= length &&
           length - body->length <= (size_t)2 * HEAD_BYTES &&
           memcmp(text + length - body->length, body->data, body->length) == 0;
}

static void add_compressed(tw_deflate *codec, const char *text, size_t length) {
    if (!ends_with_last_body(codec, text, length)) {
        codec->body.length = codec->packed_body.length = 0;
        tw_buffer_add(&codec->body, text + HEAD_BYTES, length - HEAD_BYTES);
        deflateReset(&codec->deflater);
        pump(&codec->deflater, deflate, codec->body.data, codec->body.length, &codec->packed_body,
             SIZE_MAX);
        codec->packed_body.length -= sizeof flush_mark;
    }
    // RFC 1951, section 3.2.4: a stored block's type, its length, and that length's complement.
    size_t head = length - codec->body.length;
    tw_buffer_add(&codec->frames, (const char[]){0, (char)head, 0, (char)~head, (char)0xff}, 5);
    tw_buffer_add(&codec->frames, text, head);
    tw_buffer_add(&codec->frames, codec->packed_body.data, codec->packed_body.length);
}

const tw_buffer *tw_deflate_frames(tw_deflate *codec, const tw_buffer *frames) {
    tw_buffer *out = &codec->frames;
    out->length = 0;
    for (size_t at = 0; at < frames->length;) {
        size_t length;
        const char *text = tw_frame_next(frames, &at, &length);
        size_t start = tw_frame_begin(out);
        if (length < SHORTEST_COMPRESSED) {
            tw_buffer_add(out, text, length);
            tw_frame_end(out, start);
        } else {
            add_compressed(codec, text, length);
            tw_frame_end_compressed(out, start);
        }
    }
    return out;
}

const tw_buffer *tw_inflate_message(tw_deflate *codec, const char *bytes, size_t length,
                                    size_t limit) {
    tw_buffer *text = &codec->text;
    text->length = 0;
    inflateReset(&codec->inflater);
    int status = pump(&codec->inflater, inflate, bytes, length, text, limit);
    if (status == Z_OK && text->length <= limit) {
        status = pump(&codec->inflater, inflate, flush_mark, sizeof flush_mark, text, limit);
    }
    return status == Z_OK || status == Z_STREAM_END ? text : NULL;
}
