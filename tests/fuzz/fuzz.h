// What every fuzz target has: one function that tries one input, and aborts if a rule is broken.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);              \
            fprintf(stderr, __VA_ARGS__);                                                          \
            fputc('\n', stderr);                                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static inline void require_same(tw_buffer *first, tw_buffer *second, const char *what) {
    REQUIRE(first->length == second->length &&
                memcmp(tw_buffer_text(first), tw_buffer_text(second), first->length) == 0,
            "%s:\n%s\n----\n%s", what, tw_buffer_text(first), tw_buffer_text(second));
}

// Takes the next line, without its newline, off the front of `rest`. Both only borrow their bytes.
static inline tw_buffer take_line(tw_buffer *rest) {
    const char *end = memchr(rest->data, '\n', rest->length);
    tw_buffer line = {rest->data, end ? (size_t)(end - rest->data) : rest->length, 0};
    rest->data += line.length + (end != NULL);
    rest->length -= line.length + (end != NULL);
    return line;
}
