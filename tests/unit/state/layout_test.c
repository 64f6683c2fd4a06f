// These fail if a version of Lua moves a field that state/lua_layout.h relies on.
#include "suites.h"

#include <lauxlib.h>
#include <string.h>

#include "state/lua_layout.h"

static tw_lua_value top_of(lua_State *L) {
    return tw_lua_insides(L)->top[-1];
}

START_TEST(values_and_tables_are_where_they_are_looked_for) {
    static const char long_text[] = "a string of more than forty bytes is not interned";
    lua_State *L = luaL_newstate();
    size_t length;
    lua_pushstring(L, long_text);
    ck_assert_str_eq(tw_lua_text(top_of(L), &length), long_text);
    ck_assert_uint_eq(length, strlen(long_text));

    ck_assert(!luaL_dostring(L, "return {7, true, key = 0.5}"));
    ck_assert_int_eq(top_of(L).tag, TW_LUA_TABLE);
    const tw_lua_table *table = top_of(L).as.pointer;
    ck_assert_uint_eq(luaH_realasize(table), 2);
    ck_assert(table->array[0].tag == TW_LUA_INTEGER && table->array[0].as.integer == 7);
    ck_assert_int_eq(table->array[1].tag, TW_LUA_TRUE);
    ck_assert_int_eq(table->log2_slots, 0);
    const tw_lua_slot *slot = table->slots;
    ck_assert(slot->tag == TW_LUA_FLOAT && slot->value.number == 0.5);
    ck_assert_str_eq(tw_lua_text((tw_lua_value){slot->key, slot->key_tag}, &length), "key");
    ck_assert_uint_eq(length, 3);
    lua_createtable(L, 0, 32);
    ck_assert_int_eq(((const tw_lua_table *)top_of(L).as.pointer)->log2_slots, 5);
    lua_close(L);
}
END_TEST

static int depth_of_c_calls(lua_State *L) {
    lua_pushinteger(L, (uint16_t)tw_lua_insides(L)->c_calls);
    return 1;
}

// The test's chunk runs straight through, and this is called before each of its instructions.
static void check_hook_fields(lua_State *L, lua_Debug *place) {
    static const uint32_t *expected;
    (void)place;
    const tw_lua_thread *thread = tw_lua_insides(L);
    ck_assert(!expected || thread->call->next_instruction == expected);
    expected = thread->call->next_instruction + 1;
    lua_getinfo(L, "f", place);
    ck_assert_ptr_eq(thread->call->function->as.pointer, lua_topointer(L, -1));
    ck_assert_ptr_eq(thread->call->previous, &thread->first_call);
    ck_assert_ptr_null(thread->first_call.previous);
    ck_assert_ptr_eq(thread->first_call.function, thread->stack);
}

START_TEST(threads_are_as_they_are_taken_to_be) {
    lua_State *L = luaL_newstate();
    const tw_lua_thread *thread = tw_lua_insides(L);
    ck_assert(lua_checkstack(L, 1000));
    ck_assert(thread->stack_end - thread->top >= 1000 && thread->stack_end - thread->top < 1010);

    lua_pushnil(L);
    lua_pushcclosure(L, depth_of_c_calls, 1);
    ck_assert_int_eq(top_of(L).tag, TW_LUA_C_CLOSURE);
    ck_assert(((const tw_lua_c_closure *)top_of(L).as.pointer)->function == depth_of_c_calls);
    lua_call(L, 0, 1);
    ck_assert_int_eq(lua_tointeger(L, -1), 1);

    lua_sethook(L, check_hook_fields, LUA_MASKCOUNT, 1);
    ck_assert(!luaL_dostring(L, "local a, b, c = 1, 2, 3"));
    lua_sethook(L, check_hook_fields, LUA_MASKCOUNT, 50);
    ck_assert(!luaL_dostring(L, "local a, b, c = 1, 2, 3"));
    ck_assert_int_eq(thread->hook_mask, LUA_MASKCOUNT);
    ck_assert_int_eq(thread->hook_countdown, 46);
    lua_close(L);
}
END_TEST

void tw_add_suites(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "layout");
    tcase_add_test(tests, values_and_tables_are_where_they_are_looked_for);
    tcase_add_test(tests, threads_are_as_they_are_taken_to_be);
}
