// Timers in the order in which they resolve: by tick, then target time, then creation.
// The heap points at timers that live elsewhere, and must not move while they are in it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t tick;
    int64_t target;
    uint64_t serial;
} tw_timer_order;

// Starts as {0}: in no heap.
typedef struct {
    size_t position; // from 1
} tw_heap_slot;

typedef struct {
    tw_timer_order order; // kept here, so that sifting reads no timer
    tw_heap_slot *slot;
} tw_heap_entry;

// Starts as {0}.
typedef struct {
    tw_heap_entry *entries;
    size_t count;
    size_t capacity;
} tw_timer_heap;

void tw_timer_heap_free(tw_timer_heap *heap);
void tw_timer_heap_add(tw_timer_heap *heap, tw_heap_slot *slot, tw_timer_order order);

// Does nothing if the slot is not in the heap.
void tw_timer_heap_remove(tw_timer_heap *heap, tw_heap_slot *slot);

// NULL if the heap is empty.
static inline const tw_heap_entry *tw_timer_heap_first(const tw_timer_heap *heap) {
    return heap->count > 0 ? &heap->entries[0] : NULL;
}
