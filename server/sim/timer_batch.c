#include "sim/timer_batch.h"

#include <stdlib.h>

#include "base/alloc.h"

static int compare_entries(const void *first, const void *second) {
    const tw_batch_entry *a = first;
    const tw_batch_entry *b = second;
    if (a->target != b->target) {
        return a->target < b->target ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static tw_batch_entry entry_of(tw_timer_slot *slot) {
    return (tw_batch_entry){slot->order.target, slot->order.serial, slot};
}

static void place(tw_timer_batch *batch, size_t index, tw_batch_entry entry) {
    batch->entries[index] = entry;
    entry.slot->index = index;
}

static void unsort(tw_timer_batch *batch) {
    size_t kept = 0;
    for (size_t i = batch->head; i < batch->count; i++) {
        if (batch->entries[i].slot) {
            place(batch, kept++, batch->entries[i]);
        }
    }
    batch->head = 0;
    batch->count = kept;
    batch->is_sorted = false;
}

void tw_timer_batch_add(tw_timer_batch *batch, tw_timer_slot *slot) {
    if (batch->is_sorted) {
        unsort(batch);
    }
    batch->entries =
        tw_grow(batch->entries, &batch->capacity, batch->count + 1, sizeof(tw_batch_entry));
    slot->batch = batch;
    place(batch, batch->count++, entry_of(slot));
}

static void remove_sorted(tw_timer_batch *batch, tw_timer_slot *slot) {
    tw_batch_entry *entry = &batch->entries[batch->head];
    if (entry->slot != slot) {
        tw_batch_entry wanted = entry_of(slot);
        entry = bsearch(&wanted, entry, batch->count - batch->head, sizeof wanted, compare_entries);
    }
    entry->slot = NULL;
    while (batch->head < batch->count && !batch->entries[batch->head].slot) {
        batch->head++;
    }
}

// This memory is not counted as the room's, so it must stay in proportion to the timers, which are.
static void shrink(tw_timer_batch *batch) {
    enum { SMALL = 16 };
    if (batch->capacity > SMALL && batch->count < batch->capacity / 4) {
        batch->capacity /= 2;
        batch->entries = tw_realloc(batch->entries, batch->capacity * sizeof(tw_batch_entry));
    }
}

void tw_timer_batch_remove(tw_timer_slot *slot) {
    tw_timer_batch *batch = slot->batch;
    if (batch->is_sorted) {
        remove_sorted(batch, slot);
    } else {
        place(batch, slot->index, batch->entries[--batch->count]);
        shrink(batch);
    }
    slot->batch = NULL;
}

// A crowd of sleepers arrives in the order of its serials, and at the usual rates a tick holds few
// different targets. Then it is enough to deal the entries out by target. False if it is not.
static bool sort_by_dealing(tw_timer_batch *batch) {
    enum { FEWEST_ENTRIES = 64, MOST_TARGETS = 256 };
    if (batch->count < FEWEST_ENTRIES) {
        return false;
    }
    const tw_batch_entry *entries = batch->entries;
    int64_t least = entries[0].target;
    int64_t most = least;
    for (size_t i = 1; i < batch->count; i++) {
        if (entries[i].serial < entries[i - 1].serial) {
            return false;
        }
        least = entries[i].target < least ? entries[i].target : least;
        most = entries[i].target > most ? entries[i].target : most;
    }
    if (most - least >= MOST_TARGETS) {
        return false;
    }
    size_t starts[MOST_TARGETS + 1] = {0};
    for (size_t i = 0; i < batch->count; i++) {
        starts[entries[i].target - least + 1]++;
    }
    for (int64_t pile = 1; pile <= most - least; pile++) {
        starts[pile] += starts[pile - 1];
    }
    tw_batch_entry *dealt = tw_realloc(NULL, batch->count * sizeof *dealt);
    for (size_t i = 0; i < batch->count; i++) {
        dealt[starts[entries[i].target - least]++] = entries[i];
    }
    free(batch->entries);
    batch->entries = dealt;
    batch->capacity = batch->count;
    return true;
}

tw_timer_slot *tw_timer_batch_ahead(tw_timer_batch *batch, size_t distance) {
    if (!batch->is_sorted && !sort_by_dealing(batch)) {
        qsort(batch->entries, batch->count, sizeof(tw_batch_entry), compare_entries);
    }
    batch->is_sorted = true;
    size_t index = batch->head + distance;
    return index < batch->count ? batch->entries[index].slot : NULL;
}
