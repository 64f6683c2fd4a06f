// The difference between two snapshots, written as it is found. A table's opening is written before
// it is known to differ, and taken back if it does not.
#include "state/patch.h"

// False for any two tables: those are compared by writing their patch.
static bool is_same_scalar(const tw_differ *d, const tw_node *old, const tw_node *now) {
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

void tw_patch_write_removal(tw_buffer *out, const tw_snapshot *snapshot, const tw_node *member,
                            bool is_first) {
    tw_patch_write_key(out, snapshot, member, is_first);
    tw_buffer_add_text(out, "null");
}

static bool write_object_patch(tw_differ *d, const tw_node *old_table, const tw_node *new_table) {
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
            tw_patch_write_removal(d->out, d->before, old++, mark == start);
            continue;
        }
        const tw_node *previous = order == 0 ? old++ : NULL;
        if (!is_same_scalar(d, previous, now)) {
            tw_patch_write_key(d->out, d->after, now, mark == start);
            if (!tw_patch_write_change(d, previous, now)) {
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

static const tw_node *old_item(const tw_differ *d, const tw_node *array, uint32_t index) {
    return index < array->members.length ? &tw_members(d->before, array)[index] : NULL;
}

static bool is_better_whole(const tw_differ *d, const tw_node *old, const tw_node *now) {
    tw_array_changes changes = {0};
    for (uint32_t i = 0; i < now->members.length; i++) {
        const tw_node *previous = old_item(d, old, i);
        const tw_node *item = &tw_members(d->after, now)[i];
        if (!is_same_scalar(d, previous, item)) {
            tw_array_note_change(&changes, previous ? previous->kind : TW_NODE_NULL, item);
        }
    }
    return tw_array_is_better_whole(&changes, now->members.length);
}

void tw_patch_open_array(tw_buffer *out, uint32_t length) {
    tw_buffer_add_text(out, "{\"[]\":");
    tw_json_write_integer(out, length);
}

void tw_patch_write_index(tw_buffer *out, uint32_t index) {
    tw_buffer_add_text(out, ",\"");
    tw_json_write_integer(out, index);
    tw_buffer_add_text(out, "\":");
}

static bool write_array_patch(tw_differ *d, const tw_node *old, const tw_node *now) {
    tw_patch_open_array(d->out, now->members.length);
    size_t start = d->out->length;
    for (uint32_t i = 0; i < now->members.length; i++) {
        const tw_node *previous = old_item(d, old, i);
        const tw_node *item = &tw_members(d->after, now)[i];
        if (is_same_scalar(d, previous, item)) {
            continue;
        }
        size_t mark = d->out->length;
        tw_patch_write_index(d->out, i);
        if (!tw_patch_write_change(d, previous, item)) {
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

bool tw_patch_write_change(tw_differ *d, const tw_node *old, const tw_node *now) {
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

tw_patch_result tw_patch_conclude(const tw_differ *d, size_t start, bool has_changed) {
    if (has_changed && !d->impossible) {
        return TW_PATCH_WRITTEN;
    }
    d->out->length = start;
    return d->impossible ? TW_PATCH_IMPOSSIBLE : TW_PATCH_EMPTY;
}

tw_patch_result tw_snapshot_write_patch(const tw_snapshot *before, const tw_snapshot *after,
                                        tw_buffer *out) {
    tw_differ d = {.before = before, .after = after, .out = out};
    size_t start = out->length;
    return tw_patch_conclude(&d, start, tw_patch_write_change(&d, tw_root(before), tw_root(after)));
}
