#include "sim/timer_heap.h"

#include <assert.h>
#include <stdlib.h>

#include "base/alloc.h"

static tw_timer_batch **chain_of(const tw_timer_heap *heap, int64_t tick) {
    uint64_t mixed = (uint64_t)tick * UINT64_C(0x9e3779b97f4a7c15);
    return &heap->by_hash[(mixed >> 32) & (heap->capacity - 1)];
}

// Where the tick's batch is linked, or where it would be.
static tw_timer_batch **link_of(const tw_timer_heap *heap, int64_t tick) {
    tw_timer_batch **link = chain_of(heap, tick);
    while (*link && (*link)->tick != tick) {
        link = &(*link)->same_hash;
    }
    return link;
}

static void grow(tw_timer_heap *heap) {
    heap->capacity = heap->capacity > 0 ? heap->capacity * 2 : 4;
    heap->batches = tw_realloc(heap->batches, heap->capacity * sizeof(tw_timer_batch *));
    free(heap->by_hash);
    heap->by_hash = tw_alloc(heap->capacity * sizeof(tw_timer_batch *));
    for (size_t i = 0; i < heap->count; i++) {
        heap->batches[i]->same_hash = NULL;
        *link_of(heap, heap->batches[i]->tick) = heap->batches[i];
    }
}

static void place(tw_timer_heap *heap, size_t index, tw_timer_batch *batch) {
    heap->batches[index] = batch;
    batch->position = index;
}

// Puts `batch` into the hole at `index`, or as far above or below it as it belongs.
static void fill_hole(tw_timer_heap *heap, size_t index, tw_timer_batch *batch) {
    while (index > 0 && batch->tick < heap->batches[(index - 1) / 2]->tick) {
        place(heap, index, heap->batches[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        if (child + 1 < heap->count) {
            child += heap->batches[child + 1]->tick < heap->batches[child]->tick;
        }
        if (batch->tick < heap->batches[child]->tick) {
            break;
        }
        place(heap, index, heap->batches[child]);
        index = child;
    }
    place(heap, index, batch);
}

static void free_batch(tw_timer_batch *batch) {
    free(batch->entries);
    free(batch);
}

void tw_timer_heap_free(tw_timer_heap *heap) {
    for (size_t i = 0; i < heap->count; i++) {
        free_batch(heap->batches[i]);
    }
    free(heap->batches);
    free(heap->by_hash);
    *heap = (tw_timer_heap){0};
}

void tw_timer_heap_add(tw_timer_heap *heap, tw_timer_slot *slot) {
    assert(!slot->batch);
    if (heap->count == heap->capacity) {
        grow(heap);
    }
    tw_timer_batch **link = link_of(heap, slot->order.tick);
    if (!*link) {
        *link = tw_alloc(sizeof **link);
        (*link)->tick = slot->order.tick;
        fill_hole(heap, heap->count++, *link);
    }
    tw_timer_batch_add(*link, slot);
}

void tw_timer_heap_remove(tw_timer_heap *heap, tw_timer_slot *slot) {
    tw_timer_batch *batch = slot->batch;
    if (!batch) {
        return;
    }
    tw_timer_batch_remove(slot);
    if (tw_timer_batch_is_empty(batch)) {
        *link_of(heap, batch->tick) = batch->same_hash;
        if (batch->position < --heap->count) {
            fill_hole(heap, batch->position, heap->batches[heap->count]);
        }
        free_batch(batch);
    }
}
