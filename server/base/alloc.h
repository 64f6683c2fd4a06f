// Allocation that never returns NULL: the process aborts when the system has no memory left.
// Whatever a script or a client can make grow is bounded before it gets here. Release with free().
#pragma once

#include <stddef.h>

#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed.
__attribute__((malloc, returns_nonnull)) void *tw_alloc(size_t size);
__attribute__((returns_nonnull)) void *tw_realloc(void *block, size_t size);

// Returns `items`, moved if need be so that it has room for `wanted` items of `size` bytes.
void *tw_grow(void *items, size_t *capacity, size_t wanted, size_t size);

// NULL for NULL.
char *tw_copy_text(const char *text);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *tw_format(const char *format, ...);
