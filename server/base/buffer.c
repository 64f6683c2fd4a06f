#include "base/buffer.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"

enum { SMALLEST_CAPACITY = 64 };

void tw_buffer_free(tw_buffer *buffer) {
    free(buffer->data);
    *buffer = (tw_buffer){0};
}

void tw_buffer_grow(tw_buffer *buffer, size_t extra) {
    size_t wanted = buffer->length + extra;
    buffer->data = tw_grow(buffer->data, &buffer->capacity,
                           wanted < SMALLEST_CAPACITY ? SMALLEST_CAPACITY : wanted, 1);
}

void tw_buffer_printf(tw_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tw_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void tw_buffer_vprintf(tw_buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = tw_buffer_reserve(buffer, 1);
    size_t room = buffer->capacity - buffer->length;
    int length = vsnprintf(end, room, format, arguments);
    assert(length >= 0);
    if ((size_t)length >= room) {
        room = (size_t)length + 1;
        vsnprintf(tw_buffer_reserve(buffer, room), room, format, again);
    }
    va_end(again);
    buffer->length += (size_t)length;
}

void tw_buffer_consume(tw_buffer *buffer, size_t count) {
    assert(count <= buffer->length);
    buffer->length -= count;
    if (buffer->length > 0) {
        memmove(buffer->data, buffer->data + count, buffer->length);
    }
}

const char *tw_buffer_text(tw_buffer *buffer) {
    *tw_buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

char *tw_buffer_take(tw_buffer *buffer) {
    tw_buffer_text(buffer);
    char *text = buffer->data;
    *buffer = (tw_buffer){0};
    return text;
}
