// How Lua 5.4 lays out its values, tables and threads. Lua's API finds each key again at every step
// of a traversal, which made snapshots and `pairs` several times slower than the work itself. Only
// this part and the sandbox use this, and tests/unit/state/layout_test.c holds every field
// that they touch against the API.
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/prefetch.h"

_Static_assert(LUA_VERSION_NUM == 504 && LUA_VERSION_RELEASE_NUM >= 50404,
               "the layouts are those of Lua 5.4.4 and later releases of 5.4");

// A tag has the type in its low four bits, then two of variant, then one for "collectable".
enum {
    TW_LUA_TYPE_BITS = 15,
    TW_LUA_COLLECTABLE = 64,
    TW_LUA_TRUE = LUA_TBOOLEAN | 16,
    TW_LUA_INTEGER = LUA_TNUMBER,
    TW_LUA_FLOAT = LUA_TNUMBER | 16,
    TW_LUA_SHORT_STRING = LUA_TSTRING | TW_LUA_COLLECTABLE,
    TW_LUA_TABLE = LUA_TTABLE | TW_LUA_COLLECTABLE,
    TW_LUA_C_CLOSURE = LUA_TFUNCTION | 32 | TW_LUA_COLLECTABLE,
};

typedef union {
    const void *pointer;
    lua_Integer integer;
    lua_Number number;
} tw_lua_payload;

// Also a slot of a stack. There its padding is in use, so a value is stored field by field.
typedef struct {
    tw_lua_payload as;
    uint8_t tag;
} tw_lua_value;

typedef struct {
    tw_lua_payload value;
    uint8_t tag; // of the value: nil in a free slot, whose key must not be read
    uint8_t key_tag;
    int chain;
    tw_lua_payload key;
} tw_lua_slot;

typedef struct {
    void *next_object;
    uint8_t tag, color, flags;
    uint8_t log2_slots;
    unsigned array_hint; // luaH_realasize gives the size
    const tw_lua_value *array;
    const tw_lua_slot *slots;
} tw_lua_table;

typedef struct {
    void *next_object;
    uint8_t tag, color, extra;
    uint8_t short_length;
    unsigned hash;
    size_t long_length;
    char text[];
} tw_lua_string;

typedef struct {
    void *next_object;
    uint8_t tag, color, upvalue_count;
    void *gray_list;
    lua_CFunction function;
} tw_lua_c_closure;

typedef struct tw_lua_call {
    const tw_lua_value *function;
    const tw_lua_value *top;
    const struct tw_lua_call *previous;
    const struct tw_lua_call *next;
    const uint32_t *next_instruction;
    void *rest[3];
} tw_lua_call;

typedef struct {
    void *next_object;
    uint8_t tag, color, status;
    tw_lua_value *top;
    void *shared;
    tw_lua_call *call;
    tw_lua_value *stack_end;
    const tw_lua_value *stack;
    void *links[5];
    tw_lua_call first_call;
    lua_Hook hook;
    ptrdiff_t error_handler;
    uint32_t c_calls; // their depth is the low half
    int last_traced;
    int hook_period;
    int hook_countdown;
    int hook_mask;
} tw_lua_thread;

unsigned luaH_realasize(const void *table);
const tw_lua_value *luaH_get(const void *table, const tw_lua_value *key);

static inline int tw_lua_type(uint8_t tag) {
    return tag & TW_LUA_TYPE_BITS;
}

static inline size_t tw_lua_array_size(const tw_lua_table *table) {
    return table->array ? luaH_realasize(table) : 0;
}

// A small table mostly has its slots right behind it. The value need not be a table at all.
enum { TW_SMALL_TABLE_BYTES = 256 };
static inline void tw_lua_prefetch_table(tw_lua_payload value) {
    for (uintptr_t at = 0; at <= TW_SMALL_TABLE_BYTES; at += TW_LINE_BYTES) {
        tw_prefetch_line((uintptr_t)value.integer + at);
    }
}

static inline const char *tw_lua_text(tw_lua_value value, size_t *length) {
    const tw_lua_string *string = value.as.pointer;
    *length = value.tag == TW_LUA_SHORT_STRING ? string->short_length : string->long_length;
    return string->text;
}

static inline tw_lua_thread *tw_lua_insides(lua_State *L) {
    return (tw_lua_thread *)L;
}
