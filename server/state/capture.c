// The walk from Lua tables to a snapshot. A table holds its keys in an order that differs from run
// to run, so nothing that is kept may depend on it.
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "state/json_writer.h"
#include "state/lua_layout.h"
#include "state/member_order.h"

typedef struct {
    tw_snapshot *snapshot;
    const tw_capture_options *options;
    double scale; // 10 ^ precision, or 0
    int deepest;
    const void *path[TW_DEEPEST_NESTING + 1];
    // Members whose table is still being walked.
    tw_node *pending;
    size_t pending_count;
    size_t pending_capacity;
} walk;

static bool capture_table(walk *w, tw_node *node, const tw_lua_table *table, int depth);

static void leave_out(walk *w, tw_node *node, tw_left_out why) {
    node->kind = TW_NODE_NULL;
    node->left_out = why;
    w->snapshot->left_out++;
}

static bool fits(const walk *w, size_t more_values, size_t more_text) {
    return more_values <= TW_MOST_VALUES &&
           w->snapshot->count + w->pending_count + more_values <= TW_MOST_VALUES &&
           w->snapshot->text.length + more_text <= TW_MOST_TEXT_BYTES;
}

static tw_span span_since(const tw_buffer *text, size_t start) {
    return (tw_span){(uint32_t)start, (uint32_t)(text->length - start)};
}

static bool capture_string(walk *w, tw_node *node, tw_lua_value value) {
    size_t length;
    const char *bytes = tw_lua_text(value, &length);
    if (!fits(w, 0, length)) {
        return false;
    }
    node->kind = TW_NODE_STRING;
    node->string = (tw_span){(uint32_t)w->snapshot->text.length, (uint32_t)length};
    tw_buffer_add(&w->snapshot->text, bytes, length);
    return true;
}

static inline void capture_number(walk *w, tw_node *node, tw_lua_value value) {
    if (value.tag == TW_LUA_INTEGER) {
        node->kind = TW_NODE_INTEGER;
        node->integer = value.as.integer;
        return;
    }
    double number = value.as.number;
    if (!isfinite(number)) {
        leave_out(w, node, isnan(number) ? TW_LEFT_NAN : TW_LEFT_INFINITY);
        return;
    }
    node->kind = TW_NODE_FLOAT;
    node->number = number;
    // Past 2^52 a float has no decimals to lose.
    if (w->scale > 0 && fabs(number * w->scale) < 0x1p52) {
        double rounded = round(number * w->scale) / w->scale;
        node->number = rounded;
        if (rounded == (double)(int64_t)rounded) {
            node->kind = TW_NODE_INTEGER;
            node->integer = (int64_t)rounded;
        }
    }
}

static inline bool capture_value(walk *w, tw_node *node, tw_lua_value value, int depth) {
    switch (tw_lua_type(value.tag)) {
    case LUA_TNUMBER:
        capture_number(w, node, value);
        return true;
    case LUA_TSTRING:
        return capture_string(w, node, value);
    case LUA_TTABLE:
        return capture_table(w, node, value.as.pointer, depth);
    case LUA_TBOOLEAN:
        node->kind = value.tag == TW_LUA_TRUE ? TW_NODE_TRUE : TW_NODE_FALSE;
        return true;
    case LUA_TNIL:
        return true;
    case LUA_TFUNCTION:
        leave_out(w, node, TW_LEFT_FUNCTION);
        return true;
    case LUA_TTHREAD:
        leave_out(w, node, TW_LEFT_COROUTINE);
        return true;
    default:
        leave_out(w, node, TW_LEFT_HANDLE);
        return true;
    }
}

// Most keys are a few letters: one loop copies and checks them. False if it is not ASCII.
static bool add_ascii(tw_buffer *text, const char *bytes, size_t length) {
    char *end = tw_buffer_reserve(text, length);
    unsigned char seen = 0;
    for (size_t i = 0; i < length; i++) {
        end[i] = bytes[i];
        seen |= (unsigned char)bytes[i];
    }
    text->length += seen < 0x80 ? length : 0;
    return seen < 0x80;
}

// A repaired key is followed in the text by the length and the bytes of the original.
static bool capture_string_key(walk *w, tw_node *node, tw_lua_value key) {
    tw_buffer *text = &w->snapshot->text;
    size_t start = text->length;
    size_t length;
    const char *bytes = tw_lua_text(key, &length);
    if (!fits(w, 0, length)) {
        return false;
    }
    node->key = (tw_span){(uint32_t)start, (uint32_t)length};
    if (add_ascii(text, bytes, length)) {
        return true;
    }
    if (tw_utf8_is_valid(bytes, length)) {
        tw_buffer_add(text, bytes, length);
        return true;
    }
    tw_utf8_repair(text, bytes, length);
    node->key = span_since(text, start);
    node->key_kind = TW_BY_REPAIRED_STRING;
    uint32_t original_length = (uint32_t)length;
    tw_buffer_add(text, &original_length, sizeof original_length);
    tw_buffer_add(text, bytes, length);
    return true;
}

static void spell_integer_key(tw_snapshot *snapshot, tw_node *node) {
    if (node->key_kind == TW_BY_INTEGER) {
        size_t start = snapshot->text.length;
        tw_json_write_integer(&snapshot->text, node->index);
        node->key = span_since(&snapshot->text, start);
    }
}

static tw_node *add_nodes(tw_snapshot *snapshot, size_t count) {
    // One more, for the root.
    if (snapshot->count + count >= snapshot->capacity) {
        snapshot->nodes = tw_grow(snapshot->nodes, &snapshot->capacity, snapshot->count + count + 1,
                                  sizeof(tw_node));
    }
    snapshot->count += count;
    return &snapshot->nodes[snapshot->count - count];
}

// 1 and "1", or two repaired keys, can read the same. Returns whether any did.
static bool leave_out_same_keys(walk *w, tw_node *members, size_t count) {
    size_t before = w->snapshot->left_out;
    for (size_t i = 1; i < count && members[i].left_out == TW_KEPT; i++) {
        if (members[i].key_kind != TW_BY_STRING &&
            tw_compare_spans(w->snapshot, members[i - 1].key, w->snapshot, members[i].key) == 0) {
            leave_out(w, &members[i], TW_LEFT_SAME_KEY);
        }
    }
    return w->snapshot->left_out > before;
}

static void close_object(walk *w, tw_node *table, tw_node *found, size_t count) {
    table->kind = TW_NODE_OBJECT;
    table->members.start = (uint32_t)w->snapshot->count;
    tw_node *members = add_nodes(w->snapshot, count);
    for (size_t i = 0; i < count; i++) {
        spell_integer_key(w->snapshot, &found[i]);
    }
    tw_order_members(w->snapshot, found, count, members);
    while (count > 1 && leave_out_same_keys(w, members, count)) {
        memcpy(found, members, count * sizeof *found);
        tw_order_members(w->snapshot, found, count, members);
    }
    size_t kept = count;
    while (kept > 0 && members[kept - 1].left_out != TW_KEPT) {
        kept--;
    }
    table->members.length = (uint32_t)kept;
    table->dropped = (uint32_t)(count - kept);
}

static bool has_index(const tw_node *member) {
    return member->key_kind == TW_BY_INTEGER && member->index >= 1;
}

static void close_array(walk *w, tw_node *table, tw_node *found, size_t count, size_t length) {
    table->kind = TW_NODE_ARRAY;
    table->members = (tw_span){(uint32_t)w->snapshot->count, (uint32_t)length};
    memset(add_nodes(w->snapshot, length), 0, length * sizeof(tw_node));
    for (size_t i = 0; i < count; i++) {
        if (has_index(&found[i])) {
            w->snapshot->nodes[table->members.start + found[i].index - 1] = found[i];
            continue;
        }
        tw_node *stray = &found[table->dropped];
        *stray = found[i];
        spell_integer_key(w->snapshot, stray);
        leave_out(w, stray, TW_LEFT_NOT_AN_INDEX);
        table->dropped++;
    }
    tw_order_members(w->snapshot, found, table->dropped, add_nodes(w->snapshot, table->dropped));
}

// Adds one to the pending members.
static bool capture_member(walk *w, tw_lua_value key, tw_lua_value value, int depth) {
    tw_node member = {0};
    bool fitted = true;
    if (tw_lua_type(key.tag) == LUA_TSTRING) {
        fitted = capture_string_key(w, &member, key) && capture_value(w, &member, value, depth);
    } else if (key.tag == TW_LUA_INTEGER) {
        member.key_kind = TW_BY_INTEGER;
        member.index = key.as.integer;
        fitted = capture_value(w, &member, value, depth);
    } else {
        leave_out(w, &member, TW_LEFT_BAD_KEY);
    }
    if (w->pending_count == w->pending_capacity) {
        w->pending =
            tw_grow(w->pending, &w->pending_capacity, w->pending_count + 64, sizeof member);
    }
    w->pending[w->pending_count++] = member;
    return fitted && fits(w, 0, 0);
}

static bool close_table(walk *w, tw_node *table, size_t first, tw_table_kind kind) {
    size_t count = w->pending_count - first;
    tw_node *found = count > 0 ? &w->pending[first] : NULL;
    w->pending_count = first;
    size_t indexes = 0;
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (has_index(&found[i])) {
            indexes++;
            length = (size_t)found[i].index > length ? (size_t)found[i].index : length;
        }
    }
    bool is_sequence = count > 0 && indexes == count && length == count;
    if (kind == TW_TABLE_MAP || (kind == TW_TABLE_BY_KEYS && !is_sequence)) {
        close_object(w, table, found, count);
        return true;
    }
    if (!fits(w, length, 0)) {
        return false;
    }
    close_array(w, table, found, count, length);
    return true;
}

static bool capture_members(walk *w, const tw_lua_table *table, int depth) {
    for (size_t i = 0, size = luaH_realasize(table); i < size; i++) {
        tw_lua_value key = {{.integer = (lua_Integer)i + 1}, TW_LUA_INTEGER};
        if (tw_lua_type(table->array[i].tag) != LUA_TNIL &&
            !capture_member(w, key, table->array[i], depth)) {
            return false;
        }
    }
    for (size_t i = 0; i < (size_t)1 << table->log2_slots; i++) {
        const tw_lua_slot *slot = &table->slots[i];
        if (tw_lua_type(slot->tag) != LUA_TNIL &&
            !capture_member(w, (tw_lua_value){slot->key, slot->key_tag},
                            (tw_lua_value){slot->value, slot->tag}, depth)) {
            return false;
        }
    }
    return true;
}

static bool capture_table(walk *w, tw_node *node, const tw_lua_table *table, int depth) {
    for (int i = 0; i < depth; i++) {
        if (w->path[i] == table) {
            leave_out(w, node, TW_LEFT_CYCLE);
            return true;
        }
    }
    if (depth == w->deepest) {
        leave_out(w, node, TW_LEFT_TOO_DEEP);
        return true;
    }
    w->path[depth] = table;
    size_t first = w->pending_count;
    const tw_lua_table *holder = w->options->behind ? w->options->behind(table) : table;
    return capture_members(w, holder, depth + 1) &&
           close_table(w, node, first, w->options->kind_of(table));
}

bool tw_snapshot_capture(tw_snapshot *snapshot, lua_State *L, int index,
                         const tw_capture_options *options) {
    walk w = {.snapshot = snapshot, .options = options};
    w.deepest = TW_DEEPEST_NESTING + options->is_collection;
    w.scale = options->precision >= 0;
    for (int i = 0; i < options->precision; i++) {
        w.scale *= 10;
    }
    snapshot->count = 0;
    snapshot->left_out = 0;
    snapshot->text.length = 0;
    tw_buffer_reserve(&snapshot->text, 0);
    tw_node root = {0};
    bool fitted = lua_checkstack(L, 1);
    if (fitted) {
        lua_pushvalue(L, index);
        fitted = capture_value(&w, &root, tw_lua_insides(L)->top[-1], 0);
        lua_pop(L, 1);
    }
    free(w.pending);
    if (fitted) {
        *add_nodes(snapshot, 1) = root;
    } else {
        tw_snapshot_clear(snapshot);
    }
    return fitted;
}
