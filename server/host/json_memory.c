#include "host/json_memory.h"

#include <jansson.h>
#include <malloc.h>
#include <stdlib.h>

// Shelf n holds blocks of at least GRAIN * n + EXTRA bytes, which are the sizes that glibc gives.
enum { GRAIN = 16, EXTRA = 8, SHELVES = 10 };

// AddressSanitizer must see each block go.
#ifdef TW_ADDRESS_SANITIZER
enum { KEPT_BLOCKS = 0 };
#else
enum { KEPT_BLOCKS = 512 };
#endif

typedef struct kept_block {
    struct kept_block *next;
} kept_block;

static _Thread_local struct {
    kept_block *top;
    size_t vacancies;
} shelves[SHELVES];

static void *take(size_t size) {
    size_t shelf = size <= EXTRA ? 1 : (size - EXTRA - 1) / GRAIN + 1;
    if (shelf >= SHELVES) {
        return malloc(size);
    }
    kept_block *block = shelves[shelf].top;
    if (!block) {
        return malloc(GRAIN * shelf + EXTRA);
    }
    shelves[shelf].top = block->next;
    shelves[shelf].vacancies++;
    __builtin_prefetch(block->next);
    return block;
}

static void give_back(void *block) {
    size_t shelf = (malloc_usable_size(block) - EXTRA) / GRAIN;
    if (shelf >= SHELVES || shelves[shelf].vacancies == 0) {
        free(block);
        return;
    }
    *(kept_block *)block = (kept_block){shelves[shelf].top};
    shelves[shelf].top = block;
    shelves[shelf].vacancies--;
}

void tw_json_memory_install(void) {
    json_set_alloc_funcs(take, give_back);
}

void tw_json_memory_start_keeping(void) {
    for (size_t shelf = 1; shelf < SHELVES; shelf++) {
        shelves[shelf].vacancies = KEPT_BLOCKS;
    }
}

void tw_json_memory_stop_keeping(void) {
    for (size_t shelf = 1; shelf < SHELVES; shelf++) {
        for (kept_block *block; (block = shelves[shelf].top);) {
            shelves[shelf].top = block->next;
            free(block);
        }
        shelves[shelf].vacancies = 0;
    }
}
