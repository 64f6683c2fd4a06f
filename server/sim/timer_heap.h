// Timers in the order in which they resolve: by tick, then target time, then creation.
//
// The heap holds one batch for each tick that has timers. So setting a timer is nearly always an
// append, and the cost of one does not grow with how many others sleep.
#pragma once

#include "sim/timer_batch.h"

// Starts as {0}.
typedef struct {
    tw_timer_batch **batches; // a binary heap, by tick
    tw_timer_batch **by_hash; // of their tick
    size_t count;
    size_t capacity; // of both: a power of two
} tw_timer_heap;

void tw_timer_heap_free(tw_timer_heap *heap);

// By the slot's `order`, whose serial no other may have.
void tw_timer_heap_add(tw_timer_heap *heap, tw_timer_slot *slot);

// Does nothing if the slot is not in the heap.
void tw_timer_heap_remove(tw_timer_heap *heap, tw_timer_slot *slot);

// The batch of the earliest tick, which is never empty, or NULL.
static inline tw_timer_batch *tw_timer_heap_first(const tw_timer_heap *heap) {
    return heap->count > 0 ? heap->batches[0] : NULL;
}
