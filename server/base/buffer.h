// A growing run of bytes. Start from {0}; release with tw_buffer_free. `data` may be NULL while
// it is empty, and ends in a NUL only after tw_buffer_text.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} tw_buffer;

void tw_buffer_free(tw_buffer *buffer);
void tw_buffer_grow(tw_buffer *buffer, size_t extra);

// Where `extra` more bytes may be written. The caller adds what it wrote to `length`.
static inline char *tw_buffer_reserve(tw_buffer *buffer, size_t extra) {
    if (!buffer->data || buffer->capacity - buffer->length < extra) {
        tw_buffer_grow(buffer, extra);
    }
    return buffer->data + buffer->length;
}

static inline void tw_buffer_add(tw_buffer *buffer, const void *bytes, size_t length) {
    if (length > 0) {
        memcpy(tw_buffer_reserve(buffer, length), bytes, length);
        buffer->length += length;
    }
}

static inline void tw_buffer_add_char(tw_buffer *buffer, char byte) {
    *tw_buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

static inline void tw_buffer_add_text(tw_buffer *buffer, const char *text) {
    tw_buffer_add(buffer, text, strlen(text));
}

__attribute__((format(printf, 2, 3))) void tw_buffer_printf(tw_buffer *buffer, const char *format,
                                                            ...);
__attribute__((format(printf, 2, 0))) void tw_buffer_vprintf(tw_buffer *buffer, const char *format,
                                                             va_list arguments);

// Removes the first `count` bytes.
void tw_buffer_consume(tw_buffer *buffer, size_t count);

// The contents as a C string, valid until the buffer changes.
__attribute__((returns_nonnull)) const char *tw_buffer_text(tw_buffer *buffer);

// The contents as a C string for the caller to free. The buffer is left empty.
__attribute__((returns_nonnull)) char *tw_buffer_take(tw_buffer *buffer);
