#include "net/frame.h"

#include <stdint.h>

// RFC 6455, section 5.2. Most frames have the middle one of the three sizes of header.
enum {
    FINAL_TEXT = 0x81,
    COMPRESSED = 0x40,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    USUAL_HEADER = 4
};

size_t tw_frame_begin(tw_buffer *out) {
    tw_buffer_reserve(out, USUAL_HEADER);
    out->length += USUAL_HEADER;
    return out->length - USUAL_HEADER;
}

void tw_frame_end(tw_buffer *out, size_t start) {
    size_t length = out->length - start - USUAL_HEADER;
    size_t extra = length < LENGTH_IN_2_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
    if (2 + extra != USUAL_HEADER) {
        tw_buffer_reserve(out, extra);
        memmove(out->data + start + 2 + extra, out->data + start + USUAL_HEADER, length);
        out->length = start + 2 + extra + length;
    }
    char *header = out->data + start;
    header[0] = (char)FINAL_TEXT;
    header[1] = (char)(extra == 0 ? length : extra == 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES);
    for (size_t i = 0; i < extra; i++) {
        header[2 + i] = (char)((uint64_t)length >> (8 * (extra - 1 - i)));
    }
}

void tw_frame_end_compressed(tw_buffer *out, size_t start) {
    tw_frame_end(out, start);
    out->data[start] = (char)(FINAL_TEXT | COMPRESSED);
}

const char *tw_frame_next(const tw_buffer *frames, size_t *at, size_t *length) {
    const unsigned char *header = (const unsigned char *)frames->data + *at;
    size_t extra = header[1] == LENGTH_IN_8_BYTES ? 8 : header[1] == LENGTH_IN_2_BYTES ? 2 : 0;
    *length = extra == 0 ? header[1] : 0;
    for (size_t i = 0; i < extra; i++) {
        *length = *length << 8 | header[2 + i];
    }
    *at += 2 + extra + *length;
    return (const char *)header + 2 + extra;
}
