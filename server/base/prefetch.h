// Bringing memory into the processor's caches before it is needed.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    TW_LINE_BYTES = 64,
    TW_SMALL_STRUCT_BYTES = 384, // a guess, for one that is opaque
};

// Asks for a few bytes, without waiting for them. They need not exist.
static inline void tw_prefetch(const void *start, size_t count) {
    enum { FOR_READING = 0, TO_SECOND_LEVEL = 2 }; // which has room for more requests
    uintptr_t address = (uintptr_t)start;          // nothing may be added to NULL
    for (size_t at = 0; at < count; at += TW_LINE_BYTES) {
        __builtin_prefetch((const void *)(address + at), FOR_READING, TO_SECOND_LEVEL);
    }
    __builtin_prefetch((const void *)(address + count - 1), FOR_READING, TO_SECOND_LEVEL);
    __asm__ volatile(""); // or GCC drops the calls, as having no effect
}

// One line, into the nearest cache, for use very soon. It need not be an address at all.
static inline void tw_prefetch_line(uintptr_t address) {
    __builtin_prefetch((const void *)address);
    __asm__ volatile("");
}

// For bytes that exist. A processor drops most prefetches of a burst, but no read, and nothing
// waits for these: what a few calls in a row ask for arrives together.
static inline void tw_touch(const void *start, size_t count) {
    for (size_t at = 0; at < count; at += TW_LINE_BYTES) {
        (void)((const volatile char *)start)[at];
    }
    if (count > 0) {
        (void)((const volatile char *)start)[count - 1];
    }
}
