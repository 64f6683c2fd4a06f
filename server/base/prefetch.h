#pragma once

#include <stddef.h>

// Asks the processor for these bytes, without waiting for them. They need not exist.
static inline void tw_prefetch(const void *start, size_t count) {
    enum { LINE_BYTES = 64 };
    for (size_t at = 0; at < count; at += LINE_BYTES) {
        __builtin_prefetch((const char *)start + at);
    }
    __builtin_prefetch((const char *)start + count - 1);
    __asm__ volatile(""); // or GCC drops the calls, as having no effect
}
