// One test for each wrapped function. It fails if a version of Lua stops calling through the wrap.
#include "rig.h"

#include <lauxlib.h>
#include <sleef.h>
#include <stdlib.h>

START_TEST(lua_getallocf_lets_string_buffers_collect) {
    rig *r = rig_new(1 << 20, INT64_MAX);
    lua_gc(r->L, LUA_GCSTOP);
    rig_eval(r, "for _ = 1, 5 do local _ = ('x'):rep(2e7) end return #('x'):rep(4e7)");
    rig_free(r);
}
END_TEST

START_TEST(luaC_fullgc_tells_of_the_last_try) {
    rig *r = rig_new(1 << 20, INT64_MAX);
    rig_run(r, "local s = ('x'):rep(3e7) return s .. s .. s .. s");
    ck_assert_int_eq(tw_sandbox_aborted(r->sandbox), TW_ABORT_MEMORY);
    rig_free(r);
}
END_TEST

static void check_across_a_collection(const char *before, const char *after) {
    rig *r = rig_default();
    rig_eval(r, before);
    lua_gc(r->L, LUA_GCCOLLECT);
    rig_eval(r, after);
    rig_free(r);
}

START_TEST(luaC_checkfinalizer_ignores_tables) {
    check_across_a_collection("setmetatable({}, {__gc = function() ran = true end})",
                              "assert(not ran)");
}
END_TEST

START_TEST(luaT_gettm_hides_weakness) {
    check_across_a_collection(
        "local late = {}\n"
        "a, b = setmetatable({{}}, late), setmetatable({{}}, {__mode = 'v'})\n"
        "late.__mode = 'kv'",
        "assert(a[1] and b[1] and getmetatable(b).__mode == 'v')");
}
END_TEST

START_TEST(luaH_getn_reads_only_the_contents) {
    rig_check("local t = {1, nil, 3, nil, 5}\n"
              "assert(#t == 1 and rawlen(t) == 1 and #{nil, 2} == 0)\n"
              "t = {} for bit = 0, 62 do t[1 << bit] = true end assert(#t == 1 << 62)\n"
              "for bit = 0, 62 do t[-1 << bit & math.maxinteger] = true end\n"
              "assert(#t == math.maxinteger)");
}
END_TEST

START_TEST(luaH_finishset_tells_of_new_keys) {
    rig_check("local t = {b = 1, 0} next(t) t.a = 1 assert(next(t, 1) == 'a')");
}
END_TEST

START_TEST(luaH_set_tells_of_new_keys) {
    rig_check("local t = {b = 1, 0} next(t) rawset(t, 'a', 1) assert(next(t, 1) == 'a')");
}
END_TEST

START_TEST(luaH_setint_tells_of_new_keys) {
    rig *r = rig_default();
    rig_eval(r, "t = {b = 1, 0} next(t) return t");
    lua_rawseti(r->L, 1, 7);
    ck_assert_str_eq(rig_eval(r, "return next(t, 1)"), "7");
    rig_free(r);
}
END_TEST

START_TEST(lua_pushcclosure_ranks_builtins_before_they_are_keys) {
    rig_check("next {[handle] = 1} assert(next {[handle] = 1, [wait] = 1} == wait)");
}
END_TEST

START_TEST(luaO_tostring_spells_integers_as_printf_does) {
    rig_check("for shift = 0, 63 do\n"
              "  for _, n in ipairs {1 << shift, -(1 << shift), (1 << shift) - 1} do\n"
              "    assert(n .. '' == ('%d'):format(n) and tostring(n) == ('%d'):format(n))\n"
              "  end\n"
              "end");
}
END_TEST

START_TEST(luaO_tostring_spells_nan_one_way) {
    rig_check("assert(0/0 .. ' ' .. -(0/0) == 'nan nan')\n"
              "assert(table.concat {0/0, -(0/0)} == 'nannan')");
}
END_TEST

// 5,000 rounds fit into the budget unless the wrap charges for them.
static void check_charge(const char *statement, tw_outcome outcome) {
    rig *r = rig_new(RIG_MEMORY, 50000);
    tw_buffer source = {0};
    tw_buffer_printf(&source, "local s, t = ('x'):rep(1e4), {} for _ = 1, 5000 do %s end",
                     statement);
    ck_assert_int_eq(rig_run(r, tw_buffer_text(&source)), outcome);
    tw_buffer_free(&source);
    rig_free(r);
}

START_TEST(luaS_createlngstrobj_charges_for_joining) {
    check_charge("t = 'x' .. 'x'", TW_OUTCOME_RETURNED);
    check_charge("t = s .. 'x'", TW_OUTCOME_OVERRAN);
}
END_TEST

START_TEST(luaH_new_charges_for_tables) {
    check_charge("t = {}", TW_OUTCOME_OVERRAN);
}
END_TEST

static int new_table(lua_State *L) {
    lua_newtable(L);
    return 1;
}

START_TEST(lua_createtable_charges_nothing) {
    rig *r = rig_new(RIG_MEMORY, 50000);
    tw_domain_push_globals(r->domain, r->L);
    lua_pushcfunction(r->L, new_table);
    lua_setfield(r->L, -2, "new");
    rig_eval(r, "for _ = 1, 5000 do new() end");
    rig_free(r);
}
END_TEST

START_TEST(luaF_newLclosure_charges_for_closures) {
    check_charge("t = function() end", TW_OUTCOME_OVERRAN);
}
END_TEST

START_TEST(luaD_throw_charges_for_errors) {
    check_charge("if _ % 20 == 0 then pcall(type, 1) end", TW_OUTCOME_RETURNED);
    check_charge("if _ % 20 == 0 then pcall(type) end", TW_OUTCOME_OVERRAN);
}
END_TEST

double __real_pow(double base, double exponent);

START_TEST(pow_is_not_the_c_librarys) {
    double base = 1.1;
    while (__real_pow(base, 3.3) == Sleef_cinz_powd1_u10purec(base, 3.3)) {
        base += 0.1;
    }
    double expected = Sleef_cinz_powd1_u10purec(base, 3.3);
    tw_buffer source = {0};
    tw_buffer_printf(&source, "local x = %a assert(x ^ 3.3 == %a and %a ^ 3.3 == x ^ 3.3)", base,
                     expected, base);
    rig_check(tw_buffer_text(&source));
    tw_buffer_free(&source);
}
END_TEST

START_TEST(luaG_traceexec_keeps_the_line_of_an_error) {
    rig_check("local _, text = pcall(function(a, b)\n"
              "  local c = a + b\n"
              "  return c // b\n"
              "end, 1, 0) assert(text:find(':3:'), text)");
}
END_TEST

// Walks a changing table for ever, and gives the sum that it had reached at the overrun.
static long sum_at_overrun(const char *variables, int64_t limit) {
    rig *r = rig_new(RIG_MEMORY, limit);
    tw_buffer source = {0};
    tw_buffer_printf(&source,
                     "local t = {} sum = 0 for i = 1, 20 do t['k' .. i] = i end\n"
                     "while true do for %s in pairs(t) do\n"
                     "  sum = sum * 3 %% 1000003 + v\n"
                     "  if v == 7 then t.k8 = not t.k8 and 8 or nil end\n"
                     "end end",
                     variables);
    ck_assert_int_eq(rig_run(r, tw_buffer_text(&source)), TW_OUTCOME_OVERRAN);
    long sum = strtol(rig_eval(r, "return sum"), NULL, 10);
    tw_buffer_free(&source);
    rig_free(r);
    return sum;
}

// A loop with three variables takes no shortcut.
START_TEST(luaD_call_steps_and_charges_as_next_does) {
    for (int64_t limit = 9000; limit < 9200; limit++) {
        ck_assert_int_eq(sum_at_overrun("k, v", limit), sum_at_overrun("k, v, _", limit));
    }
}
END_TEST

void add_wrap_tests(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "wraps");
    tcase_add_test(tests, lua_getallocf_lets_string_buffers_collect);
    tcase_add_test(tests, luaC_fullgc_tells_of_the_last_try);
    tcase_add_test(tests, luaC_checkfinalizer_ignores_tables);
    tcase_add_test(tests, luaT_gettm_hides_weakness);
    tcase_add_test(tests, luaH_getn_reads_only_the_contents);
    tcase_add_test(tests, luaH_finishset_tells_of_new_keys);
    tcase_add_test(tests, luaH_set_tells_of_new_keys);
    tcase_add_test(tests, luaH_setint_tells_of_new_keys);
    tcase_add_test(tests, lua_pushcclosure_ranks_builtins_before_they_are_keys);
    tcase_add_test(tests, luaO_tostring_spells_integers_as_printf_does);
    tcase_add_test(tests, luaO_tostring_spells_nan_one_way);
    tcase_add_test(tests, luaS_createlngstrobj_charges_for_joining);
    tcase_add_test(tests, luaH_new_charges_for_tables);
    tcase_add_test(tests, lua_createtable_charges_nothing);
    tcase_add_test(tests, luaF_newLclosure_charges_for_closures);
    tcase_add_test(tests, luaD_throw_charges_for_errors);
    tcase_add_test(tests, luaG_traceexec_keeps_the_line_of_an_error);
    tcase_add_test(tests, luaD_call_steps_and_charges_as_next_does);
    tcase_add_test(tests, pow_is_not_the_c_librarys);
}
