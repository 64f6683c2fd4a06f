// The difference between two snapshots, written as it is found. A table's opening is written before
// it is known to differ, and taken back if it does not.
#include "state/json_writer.h"
#include "state/node.h"

typedef struct {
    const tw_snapshot *before;
    const tw_snapshot *after;
    tw_buffer *out;
    bool impossible;
} differ;

static bool write_change(differ *d, const tw_node *old, const tw_node *now);

// False for any two tables: those are compared by writing their patch.
static bool is_same_scalar(const differ *d, const tw_node *old, const tw_node *now) {
    if (!old || old->kind != now->kind || tw_is_table(now)) {
        return false;
    }
    if (now->kind == TW_NODE_STRING) {
        return old->string.length == now->string.length &&
               memcmp(tw_span_text(d->before, old->string), tw_span_text(d->after, now->string),
                      now->string.length) == 0;
    }
    // A float's bits, so that 0.0 and -0.0 differ.
    return now->kind < TW_NODE_INTEGER || old->integer == now->integer;
}

static void write_key(differ *d, const tw_snapshot *snapshot, const tw_node *member, bool first) {
    tw_buffer_add_char(d->out, first ? '{' : ',');
    tw_json_write_string(d->out, tw_span_text(snapshot, member->key), member->key.length);
    tw_buffer_add_char(d->out, ':');
}

static bool write_object_patch(differ *d, const tw_node *old_table, const tw_node *new_table) {
    const tw_node *old = tw_members(d->before, old_table);
    const tw_node *now = tw_members(d->after, new_table);
    const tw_node *old_end = old + old_table->members.length;
    const tw_node *new_end = now + new_table->members.length;
    size_t start = d->out->length;
    while (old < old_end || now < new_end) {
        int order = old == old_end   ? 1
                    : now == new_end ? -1
                                     : tw_compare_spans(d->before, old->key, d->after, now->key);
        size_t mark = d->out->length;
        if (order < 0) {
            write_key(d, d->before, old++, mark == start);
            tw_buffer_add_text(d->out, "null");
            continue;
        }
        const tw_node *previous = order == 0 ? old++ : NULL;
        if (!is_same_scalar(d, previous, now)) {
            write_key(d, d->after, now, mark == start);
            if (!write_change(d, previous, now)) {
                d->out->length = mark;
            }
        }
        now++;
    }
    if (d->out->length == start) {
        return false;
    }
    tw_buffer_add_char(d->out, '}');
    return true;
}

static const tw_node *old_item(const differ *d, const tw_node *array, uint32_t index) {
    return index < array->members.length ? &tw_members(d->before, array)[index] : NULL;
}

// A null in a patch means "remove", so only a whole array can carry a new one. And a whole array
// is the shorter when most of it is new anyway.
static bool is_better_whole(const differ *d, const tw_node *old, const tw_node *now) {
    uint32_t replaced = 0;
    bool keeps_a_table = false;
    for (uint32_t i = 0; i < now->members.length; i++) {
        const tw_node *previous = old_item(d, old, i);
        const tw_node *item = &tw_members(d->after, now)[i];
        if (previous && previous->kind == item->kind && tw_is_table(item)) {
            keeps_a_table = true;
        } else if (!is_same_scalar(d, previous, item)) {
            if (item->kind == TW_NODE_NULL) {
                return true;
            }
            replaced++;
        }
    }
    return !keeps_a_table && replaced * 2 > now->members.length;
}

static bool write_array_patch(differ *d, const tw_node *old, const tw_node *now) {
    tw_buffer_add_text(d->out, "{\"[]\":");
    tw_json_write_integer(d->out, now->members.length);
    size_t start = d->out->length;
    for (uint32_t i = 0; i < now->members.length; i++) {
        const tw_node *previous = old_item(d, old, i);
        const tw_node *item = &tw_members(d->after, now)[i];
        if (is_same_scalar(d, previous, item)) {
            continue;
        }
        size_t mark = d->out->length;
        tw_buffer_add_text(d->out, ",\"");
        tw_json_write_integer(d->out, i);
        tw_buffer_add_text(d->out, "\":");
        if (!write_change(d, previous, item)) {
            d->out->length = mark;
        }
    }
    bool changed = d->out->length > start || old->members.length != now->members.length;
    tw_buffer_add_char(d->out, '}');
    return changed;
}

static bool has_length_key(const tw_snapshot *snapshot, const tw_node *object) {
    for (uint32_t i = 0; i < object->members.length; i++) {
        tw_span key = tw_members(snapshot, object)[i].key;
        if (key.length == 2 && memcmp(tw_span_text(snapshot, key), "[]", 2) == 0) {
            return true;
        }
    }
    return false;
}

// False if nothing changed; what it wrote is then for the caller to take back.
static bool write_change(differ *d, const tw_node *old, const tw_node *now) {
    tw_node_kind was = old ? old->kind : TW_NODE_NULL;
    if (was == TW_NODE_OBJECT && now->kind == TW_NODE_OBJECT) {
        return write_object_patch(d, old, now);
    }
    if (was == TW_NODE_ARRAY && now->kind == TW_NODE_ARRAY && !is_better_whole(d, old, now)) {
        return write_array_patch(d, old, now);
    }
    if (was == TW_NODE_ARRAY && now->kind == TW_NODE_OBJECT && has_length_key(d->after, now)) {
        d->impossible = true;
    }
    tw_node_write(d->after, now, d->out);
    return true;
}

tw_patch_result tw_snapshot_write_patch(const tw_snapshot *before, const tw_snapshot *after,
                                        tw_buffer *out) {
    differ d = {.before = before, .after = after, .out = out};
    size_t start = out->length;
    if (write_change(&d, tw_root(before), tw_root(after)) && !d.impossible) {
        return TW_PATCH_WRITTEN;
    }
    out->length = start;
    return d.impossible ? TW_PATCH_IMPOSSIBLE : TW_PATCH_EMPTY;
}
