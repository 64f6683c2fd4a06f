// The pieces of a patch, for this part's own files.
#pragma once

#include "state/json_writer.h"
#include "state/node.h"

typedef struct {
    const tw_snapshot *before;
    const tw_snapshot *after;
    tw_buffer *out;
    bool impossible;
} tw_differ;

// For two tables, or values that are known to differ; `old` may be NULL. False if nothing changed:
// what it wrote is then for the caller to take back.
bool tw_patch_write_change(tw_differ *d, const tw_node *old, const tw_node *now);

// Takes back a patch that began at `start` unless it is of use.
tw_patch_result tw_patch_conclude(const tw_differ *d, size_t start, bool has_changed);

static inline void tw_patch_write_key(tw_buffer *out, const tw_snapshot *snapshot,
                                      const tw_node *member, bool is_first) {
    tw_json_write_key(out, is_first ? '{' : ',', tw_span_text(snapshot, member->key),
                      member->key.length);
}

void tw_patch_write_removal(tw_buffer *out, const tw_snapshot *snapshot, const tw_node *member,
                            bool is_first);
void tw_patch_open_array(tw_buffer *out, uint32_t length);
void tw_patch_write_index(tw_buffer *out, uint32_t index);

// What has become of an array's items. Start from {0}.
typedef struct {
    uint32_t replaced;
    bool keeps_a_table;
    bool gains_a_null;
} tw_array_changes;

// For each item but a scalar that is still the same.
static inline void tw_array_note_change(tw_array_changes *changes, tw_node_kind was,
                                        const tw_node *item) {
    if (was == item->kind && tw_is_table(item)) {
        changes->keeps_a_table = true;
    } else {
        changes->replaced++;
        changes->gains_a_null |= item->kind == TW_NODE_NULL;
    }
}

// A null in a patch means "remove", so only a whole array can carry a new one. And a whole array
// is the shorter when most of it is new anyway.
static inline bool tw_array_is_better_whole(const tw_array_changes *changes, uint32_t length) {
    return changes->gains_a_null || (!changes->keeps_a_table && changes->replaced * 2 > length);
}
