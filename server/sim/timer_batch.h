// The timers of one tick. They lie in any order until the first of them is asked for.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t tick;
    int64_t target;
    uint64_t serial;
} tw_timer_order;

typedef struct tw_timer_batch tw_timer_batch;

// The part of a timer that a batch points at. Starts as {0}, and must not move while it is in one.
typedef struct {
    tw_timer_order order;  // changed only while it is in none
    tw_timer_batch *batch; // NULL: in none
    size_t index;          // while the batch is not sorted
} tw_timer_slot;

// A copy of the order, so that sorting reads no timer: they are scattered over the room's memory.
typedef struct {
    int64_t target;
    uint64_t serial;
    tw_timer_slot *slot; // NULL for one that has left a sorted batch
} tw_batch_entry;

struct tw_timer_batch {
    int64_t tick;
    size_t position;           // the heap's
    tw_timer_batch *same_hash; // the heap's

    tw_batch_entry *entries;
    size_t head; // the entries before it have left
    size_t count;
    size_t capacity;
    bool is_sorted;
};

void tw_timer_batch_add(tw_timer_batch *batch, tw_timer_slot *slot);
void tw_timer_batch_remove(tw_timer_slot *slot);

static inline bool tw_timer_batch_is_empty(const tw_timer_batch *batch) {
    return batch->head == batch->count;
}

// The first timer at distance 0. Further on it is a forecast, which may be NULL.
tw_timer_slot *tw_timer_batch_ahead(tw_timer_batch *batch, size_t distance);
