#include "sim/timer_heap.h"

#include <assert.h>
#include <stdlib.h>

#include "base/alloc.h"

// Four children halve the depth, and siblings share cache lines.
enum { CHILDREN = 4 };

static bool comes_before(const tw_timer_order *a, const tw_timer_order *b) {
    if (a->tick != b->tick) {
        return a->tick < b->tick;
    }
    return a->target != b->target ? a->target < b->target : a->serial < b->serial;
}

static void place(tw_timer_heap *heap, size_t index, tw_heap_entry entry) {
    heap->entries[index] = entry;
    entry.slot->position = index + 1;
}

// Moves the hole at `index` up to where `order` belongs.
static size_t raise_hole(tw_timer_heap *heap, size_t index, const tw_timer_order *order) {
    while (index > 0) {
        size_t parent = (index - 1) / CHILDREN;
        if (!comes_before(order, &heap->entries[parent].order)) {
            break;
        }
        place(heap, index, heap->entries[parent]);
        index = parent;
    }
    return index;
}

static size_t sink_hole(tw_timer_heap *heap, size_t index, const tw_timer_order *order) {
    for (size_t first = index * CHILDREN + 1; first < heap->count; first = index * CHILDREN + 1) {
        size_t earliest = first;
        for (size_t child = first + 1; child < first + CHILDREN && child < heap->count; child++) {
            if (comes_before(&heap->entries[child].order, &heap->entries[earliest].order)) {
                earliest = child;
            }
        }
        if (!comes_before(&heap->entries[earliest].order, order)) {
            break;
        }
        place(heap, index, heap->entries[earliest]);
        index = earliest;
    }
    return index;
}

void tw_timer_heap_free(tw_timer_heap *heap) {
    free(heap->entries);
    *heap = (tw_timer_heap){0};
}

void tw_timer_heap_add(tw_timer_heap *heap, tw_heap_slot *slot, tw_timer_order order) {
    assert(slot->position == 0);
    heap->entries = tw_grow(heap->entries, &heap->capacity, heap->count + 1, sizeof(tw_heap_entry));
    place(heap, raise_hole(heap, heap->count++, &order), (tw_heap_entry){order, slot});
}

void tw_timer_heap_remove(tw_timer_heap *heap, tw_heap_slot *slot) {
    if (slot->position == 0) {
        return;
    }
    size_t hole = slot->position - 1;
    slot->position = 0;
    tw_heap_entry last = heap->entries[--heap->count];
    if (hole < heap->count) {
        place(heap, sink_hole(heap, raise_hole(heap, hole, &last.order), &last.order), last);
    }
}
