// The compiler's arena, and the tables of names that live in it.
#include <stdalign.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "basic/compiler.h"

enum { CHUNK_BYTES = 64 * 1024, FIRST_CAPACITY = 16 };

struct tw_arena_chunk {
    struct tw_arena_chunk *previous;
    size_t used;
    size_t capacity;
    alignas(int64_t) char bytes[];
};

void *tw_basic_allocate(tw_compiler *compiler, size_t size) {
    size = (size + alignof(int64_t) - 1) / alignof(int64_t) * alignof(int64_t);
    struct tw_arena_chunk *chunk = compiler->arena;
    if (!chunk || chunk->capacity - chunk->used < size) {
        size_t capacity = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        chunk = tw_alloc(sizeof *chunk + capacity);
        chunk->previous = compiler->arena;
        chunk->capacity = capacity;
        compiler->arena = chunk;
    }
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

char *tw_basic_copy(tw_compiler *compiler, const char *bytes, size_t length) {
    char *copy = tw_basic_allocate(compiler, length + 1);
    return length > 0 ? memcpy(copy, bytes, length) : copy;
}

char *tw_basic_format(tw_compiler *compiler, const char *format, ...) {
    tw_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    tw_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = tw_basic_copy(compiler, text.data, text.length);
    tw_buffer_free(&text);
    return copy;
}

void tw_basic_free_arena(tw_compiler *compiler) {
    while (compiler->arena) {
        struct tw_arena_chunk *previous = compiler->arena->previous;
        free(compiler->arena);
        compiler->arena = previous;
    }
}

bool tw_basic_same_name(const char *a, const char *b) {
    while (*a && tw_ascii_lower(*a) == tw_ascii_lower(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

// The slot that holds the name, or the empty one where it would go.
static struct tw_name_slot *slot_of(const tw_names *names, const char *name) {
    size_t hash = 0;
    for (const char *letter = name; *letter; letter++) {
        hash = hash * 131 + (unsigned char)tw_ascii_lower(*letter);
    }
    for (size_t stride = 0;; stride++) {
        hash += stride;
        struct tw_name_slot *slot = &names->slots[hash & (names->capacity - 1)];
        if (!slot->name || tw_basic_same_name(slot->name, name)) {
            return slot;
        }
    }
}

void *tw_basic_find(const tw_names *names, const char *name) {
    return names->count > 0 ? slot_of(names, name)->value : NULL;
}

static void grow(tw_compiler *compiler, tw_names *names) {
    tw_names old = *names;
    names->capacity = old.capacity > 0 ? old.capacity * 2 : FIRST_CAPACITY;
    names->slots = tw_basic_allocate(compiler, names->capacity * sizeof *names->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].name) {
            *slot_of(names, old.slots[i].name) = old.slots[i];
        }
    }
}

void tw_basic_define(tw_compiler *compiler, tw_names *names, const char *name, void *value) {
    if (names->count * 2 >= names->capacity) {
        grow(compiler, names);
    }
    struct tw_name_slot *slot = slot_of(names, name);
    names->count += !slot->name;
    *slot = (struct tw_name_slot){name, value};
}
