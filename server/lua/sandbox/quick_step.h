// The usual step of a `for` over `pairs`, without the call: from the key that `next` gave last to
// the one after it in the cached order. It gives what next.c would. For wraps.c alone.
#pragma once

#include "base/prefetch.h"
#include "lua/sandbox/key_order.h"
#include "state/lua_layout.h"

enum { TW_LONG_WALK = 128 };

static inline const tw_lua_slot *tw_guessed_slot(const tw_lua_table *table, const tw_order *order,
                                                 uint32_t position) {
    uint32_t place = order->entries[position <= order->count ? position : 1].place;
    return &table->slots[place & (((size_t)1 << table->log2_slots) - 1)];
}

// These arrays may be too large for the pool (pool.h) to have brought them into the caches.
static inline void tw_warm_walk(tw_sandbox *sandbox, const tw_lua_table *table,
                                const tw_order *order, const tw_lua_value *anchors) {
    enum { LOG2_MOST_SLOTS = 13, FIRST_ENTRIES = 64 }; // then the processor sees what is coming
    if (table->log2_slots <= LOG2_MOST_SLOTS) {
        tw_touch(table->slots, sizeof *table->slots << table->log2_slots);
    }
    size_t count = order->count < FIRST_ENTRIES ? order->count : FIRST_ENTRIES;
    tw_touch(anchors, count * sizeof *anchors);
    tw_touch(order->entries, count * sizeof *order->entries);
    sandbox->walked_bytes +=
        order->count >= TW_LONG_WALK ? (size_t)order->count * TW_SMALL_TABLE_BYTES : 0;
}

// Entries mostly lie in their order.
static inline void tw_look_ahead(const tw_lua_table *table, const tw_order *order) {
    enum { STEPS = 4 };
    tw_lua_prefetch_table(tw_guessed_slot(table, order, order->cursor + STEPS)->value);
    tw_prefetch_line((uintptr_t)tw_guessed_slot(table, order, order->cursor + 2 * STEPS));
}

// luaH_get, with a guess that saves hashing the key and following its chain.
static inline tw_lua_value tw_look_up(const tw_lua_table *table, tw_order *order, uint32_t position,
                                      const tw_lua_value *key) {
    const tw_lua_slot *slot = tw_guessed_slot(table, order, position);
    if (tw_lua_type(slot->tag) != LUA_TNIL && slot->key_tag == key->tag &&
        slot->key.integer == key->as.integer) {
        return (tw_lua_value){slot->value, slot->tag};
    }
    const tw_lua_value *found = luaH_get(table, key);
    order->entries[position].place =
        (uint32_t)(((uintptr_t)found - (uintptr_t)table->slots) / sizeof *slot);
    return *found;
}

// `call` is next, a table and a key. Leaves the next key and its value in their place, or returns
// false.
static inline bool tw_quick_step(tw_sandbox *sandbox, tw_lua_value *call) {
    const tw_lua_table *table = call[1].as.pointer;
    tw_order *order = tw_order_of(table);
    if (!order || !order->anchors || order->placed < order->count || !order->cursor) {
        return false;
    }
    const tw_lua_value *anchors = ((const tw_lua_table *)order->anchors)->array;
    const tw_lua_value *last_key = &anchors[order->cursor - 1];
    uint32_t position = order->entries[order->cursor].next;
    if (!position || tw_lua_type(call[2].tag) == LUA_TNIL || last_key->tag != call[2].tag ||
        last_key->as.integer != call[2].as.integer) {
        return false;
    }
    if (order->fetched != (uint32_t)sandbox->refills) {
        order->fetched = (uint32_t)sandbox->refills;
        tw_warm_walk(sandbox, table, order, anchors);
    }
    const tw_lua_value *key = &anchors[position - 1];
    tw_lua_value found = tw_look_up(table, order, position, key);
    if (tw_lua_type(found.tag) == LUA_TNIL) {
        return false;
    }
    order->cursor = position;
    if (order->count >= TW_LONG_WALK) {
        tw_look_ahead(table, order);
    }
    call[0].as = key->as;
    call[0].tag = key->tag;
    call[1].as = found.as;
    call[1].tag = found.tag;
    return true;
}
