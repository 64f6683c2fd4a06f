// Where Lua's API cannot reach, the linker sends calls between Lua's own object files here (see
// CMakeLists.txt). Lua's structs are in state/lua_layout.h, and each wrap has a test in
// tests/unit/lua/wraps_test.c. States that are not sandboxes pass through here too.
#include <math.h>

#include "lua/sandbox/budget.h"
#include "lua/sandbox/identity.h"
#include "lua/sandbox/libraries.h"
#include "lua/sandbox/power.h"
#include "lua/sandbox/quick_step.h"
#include "lua/sandbox/sampler.h"
#include "state/json_writer.h"
#include "state/lua_layout.h"

typedef tw_lua_value value;

typedef struct {
    void *next;
    unsigned char tag;
} object;

enum { MODE_EVENT = 3 };

enum {
    TABLE_COST = 20,
    CLOSURE_COST = 10,
    NEW_INDEX_COST = 12,
    NEW_KEY_COST = 16,
    NUMBER_TEXT_COST = 100,
    ERROR_COST = 200,
};

const value *luaH_getint(void *table, lua_Integer key);
void *luaS_newlstr(lua_State *L, const char *text, size_t length);

// Both begin a function's replacement. WRAP declares the original as well.
#define REPLACE(type, name, ...)                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    REPLACE(type, name, __VA_ARGS__)

lua_Alloc __real_lua_getallocf(lua_State *L, void **context);
int __real_luaG_traceexec(lua_State *L, const uint32_t *instruction);
void __real_luaH_setint(lua_State *L, void *table, lua_Integer key, value *stored);

static tw_sandbox *owner_of(lua_State *L) {
    void *context;
    return __real_lua_getallocf(L, &context) == tw_allocate ? context : NULL;
}

// This cannot end the turn, in the middle of an instruction. The hook's next call does.
static void take_from_budget(lua_State *L, int64_t instructions) {
    const tw_sandbox *sandbox = owner_of(L);
    if (sandbox && sandbox->turn) {
        sandbox->turn->domain->budget -= instructions;
    }
}

static bool is_nil(const value *slot) {
    return tw_lua_type(slot->tag) == LUA_TNIL;
}

// Memory. Lua collects and tries again when an allocation fails, but its string buffers do not.

REPLACE(lua_Alloc, lua_getallocf, lua_State *L, void **context) {
    if (!context || !owner_of(L)) {
        return __real_lua_getallocf(L, context);
    }
    *context = L;
    return tw_allocate_collecting;
}

WRAP(void, luaC_fullgc, lua_State *L, int is_emergency) {
    __real_luaC_fullgc(L, is_emergency);
    tw_sandbox *sandbox = owner_of(L);
    if (sandbox && is_emergency) {
        sandbox->retrying = true;
    }
}

// The collector stays out of sight: no table is finalized, and only the sandbox's own are weak.

WRAP(void, luaC_checkfinalizer, lua_State *L, object *target, void *metatable) {
    if (target->tag != LUA_TTABLE || !owner_of(L)) {
        __real_luaC_checkfinalizer(L, target, metatable);
    }
}

WRAP(const value *, luaT_gettm, void *metatable, int event, void *name) {
    const value *method = __real_luaT_gettm(metatable, event, name);
    if (event != MODE_EVENT || !method) {
        return method;
    }
    const value *permit = luaH_getint(metatable, 1);
    bool is_permitted =
        permit->tag == LUA_TLIGHTUSERDATA && permit->as.pointer == &tw_weakness_permit;
    return is_permitted ? method : NULL;
}

// The length of a table with holes: the border found by doubling and then bisecting, which depends
// on the contents alone.

typedef struct {
    void *table;
    const value *array;
    lua_Unsigned array_size;
} probe;

static bool holds(const probe *in, lua_Unsigned key) {
    return !is_nil(key <= in->array_size ? &in->array[key - 1]
                                         : luaH_getint(in->table, (lua_Integer)key));
}

REPLACE(lua_Unsigned, luaH_getn, void *table) {
    probe in = {table, luaH_getint(table, 1), luaH_realasize(table)};
    lua_Unsigned present = 0;
    lua_Unsigned absent = 1;
    while (absent <= LUA_MAXINTEGER && holds(&in, absent)) {
        present = absent;
        absent *= 2;
    }
    for (lua_Unsigned step = present / 2; step > 0; step /= 2) {
        present += holds(&in, present + step) ? step : 0;
    }
    return present;
}

// Every store that gives a table a new key passes one of these three, and its cached order learns
// of the key. Nothing is allocated: the anchors have the room, and being weak they need no barrier.

static bool is_ordered(lua_State *L, const void *table) {
    return owner_of(L) && tw_order_of(table);
}

static void note_new_key(lua_State *L, const void *table, value key) {
    tw_order *order = tw_order_of(table);
    lua_Integer whole;
    if (key.tag == TW_LUA_FLOAT && key.as.number == floor(key.as.number) &&
        lua_numbertointeger(key.as.number, &whole)) {
        key = (value){.as.integer = whole, .tag = TW_LUA_INTEGER}; // as the table holds it
    }
    if (order->count < order->capacity) {
        __real_luaH_setint(L, (void *)order->anchors, ++order->count, &key);
    } else if (!order->anchors && key.tag == TW_LUA_INTEGER && key.as.integer >= 1 &&
               key.as.integer <= (lua_Integer)order->count + 1) {
        order->count += key.as.integer > order->count;
    } else {
        tw_order_outgrow(tw_sandbox_of(L), table);
    }
}

WRAP(void, luaH_finishset, lua_State *L, void *table, const value *key, const value *slot,
     value *stored) {
    const tw_sandbox *sandbox = is_nil(slot) && !is_nil(stored) ? owner_of(L) : NULL;
    __real_luaH_finishset(L, table, key, slot, stored);
    if (sandbox && sandbox->turn) {
        sandbox->turn->domain->budget -= key->tag == TW_LUA_INTEGER ? NEW_INDEX_COST : NEW_KEY_COST;
    }
    if (sandbox && tw_order_of(table)) {
        note_new_key(L, table, *key);
    }
}

WRAP(void, luaH_set, lua_State *L, void *table, const value *key, value *stored) {
    bool is_new = is_ordered(L, table) && is_nil(luaH_get(table, key)) && !is_nil(stored);
    __real_luaH_set(L, table, key, stored);
    if (is_new) {
        note_new_key(L, table, *key);
    }
}

REPLACE(void, luaH_setint, lua_State *L, void *table, lua_Integer key, value *stored) {
    bool is_new = is_ordered(L, table) && is_nil(luaH_getint(table, key)) && !is_nil(stored);
    __real_luaH_setint(L, table, key, stored);
    if (is_new) {
        note_new_key(L, table, (value){.as.integer = key, .tag = TW_LUA_INTEGER});
    }
}

// Shortcuts. They change nothing but the time that a script takes.

// Out of line, so that the wrap below needs no frame.
__attribute__((noinline)) static int trace_slowly(lua_State *L, const uint32_t *instruction) {
    if (tw_lua_insides(L)->hook_mask & TW_SAMPLED_MASK) {
        tw_sampler_count(tw_sandbox_of(L));
    }
    return __real_luaG_traceexec(L, instruction);
}

// With a count hook, Lua calls this before every instruction. All but the last of a period only
// note their place.
REPLACE(int, luaG_traceexec, lua_State *L, const uint32_t *instruction) {
    tw_lua_thread *thread = tw_lua_insides(L);
    if (thread->hook_mask != LUA_MASKCOUNT || thread->hook_countdown <= 1) {
        return trace_slowly(L, instruction);
    }
    thread->hook_countdown--;
    thread->call->next_instruction = instruction + 1;
    return 1;
}

// Whether `call` is next(table, key), with no limit of Lua's so near that making the call could
// fail.
static bool is_plain_next(const tw_lua_thread *thread, const value *call) {
    enum { SAFE_C_CALLS = 150 };
    return call->tag == TW_LUA_C_CLOSURE &&
           ((const tw_lua_c_closure *)call->as.pointer)->function == tw_next &&
           thread->top == call + 3 && call[1].tag == TW_LUA_TABLE &&
           (uint16_t)thread->c_calls < SAFE_C_CALLS &&
           thread->stack_end - thread->top > LUA_MINSTACK;
}

WRAP(void, luaD_call, lua_State *L, value *call, int results) {
    tw_lua_thread *thread = tw_lua_insides(L);
    tw_turn *turn = is_plain_next(thread, call) ? tw_sandbox_of(L)->turn : NULL;
    if (turn && (results == 1 || results == 2) && turn->domain->budget >= TW_NEXT_STEP_COST &&
        tw_quick_step(tw_sandbox_of(L), call)) {
        turn->domain->budget -= TW_NEXT_STEP_COST;
        thread->top = call + results;
    } else {
        __real_luaD_call(L, call, results);
    }
}

// Builtins are ranked in the order of their first use.

WRAP(void, lua_pushcclosure, lua_State *L, lua_CFunction function, int upvalues) {
    tw_sandbox *sandbox = upvalues == 0 ? owner_of(L) : NULL;
    if (sandbox) {
        tw_builtin_rank(sandbox, function);
    }
    __real_lua_pushcclosure(L, function, upvalues);
}

void tw_push_hidden_function(lua_State *L, lua_CFunction function) {
    __real_lua_pushcclosure(L, function, 0);
}

// Instructions that take far longer than most.

WRAP(void *, luaH_new, lua_State *L) {
    take_from_budget(L, TABLE_COST);
    return __real_luaH_new(L);
}

// C code makes tables for caches and watchers too, so it pays by tw_charge alone.
WRAP(void, lua_createtable, lua_State *L, int array_size, int hash_size) {
    take_from_budget(L, -TABLE_COST);
    __real_lua_createtable(L, array_size, hash_size);
}

WRAP(void *, luaF_newLclosure, lua_State *L, int upvalues) {
    take_from_budget(L, CLOSURE_COST);
    return __real_luaF_newLclosure(L, upvalues);
}

// Called for the long results of `..`.
WRAP(void *, luaS_createlngstrobj, lua_State *L, size_t length) {
    take_from_budget(L, (int64_t)(length / TW_COPIED_BYTES));
    return __real_luaS_createlngstrobj(L, length);
}

// A string buffer's finalizer fails if the collector happens to run it where calls are deepest.
// That must cost the script nothing. Inside a finalizer, lua_gc gives -1.
WRAP(void, luaD_throw, lua_State *L, int status) {
    take_from_budget(L, lua_gc(L, LUA_GCISRUNNING) < 0 ? 0 : ERROR_COST);
    __real_luaD_throw(L, status);
}

// Numbers.

WRAP(void, luaO_tostring, lua_State *L, value *number) {
    take_from_budget(L, NUMBER_TEXT_COST);
    if (number->tag ==
        TW_LUA_INTEGER) { // as in `"unit" .. id`, where snprintf takes most of the time
        char digits[TW_LONGEST_INTEGER];
        size_t length = tw_spell_integer(digits, number->as.integer);
        number->as.pointer = luaS_newlstr(L, digits, length);
        number->tag = TW_LUA_SHORT_STRING;
        return;
    }
    if (number->tag == TW_LUA_FLOAT && isnan(number->as.number)) {
        number->as.number = NAN; // processors disagree on its sign
    }
    __real_luaO_tostring(L, number);
}

REPLACE(double, pow, double base, double exponent) {
    return tw_power(base, exponent);
}
