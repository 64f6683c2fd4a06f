#include "rig.h"

START_TEST(a_task_leaves_only_its_results) {
    rig *r = rig_default();
    ck_assert_int_eq(rig_run(r, "return 1, wait(2, 3)"), TW_OUTCOME_RETURNED);
    ck_assert_int_eq(r->waits, 1);
    ck_assert_int_eq(lua_gettop(r->task), 3);
    ck_assert_int_eq(lua_tointeger(r->task, 3), 3);
    ck_assert(tw_sandbox_can_reuse(r->task));
    rig_eval(r, "local older = {} assert(next {[coroutine.running()] = 1, [older] = 1} == older)");
    ck_assert(!tw_sandbox_can_reuse(r->task));
    rig_free(r);
}
END_TEST

START_TEST(a_failure_names_its_place_after_clean_up_has_waited) {
    rig *r = rig_default();
    const char *source = "local _ <close> = setmetatable({}, {__close = function(_, e)\n"
                         "  wait(); seen = e end})\n"
                         "local function deep() error('boom') end\n"
                         "deep()";
    ck_assert_int_eq(rig_run(r, source), TW_OUTCOME_FAILED);
    ck_assert_int_eq(r->waits, 1);
    ck_assert_str_eq(rig_failure(r, TW_FAILURE_TEXT), "main.lua:3: boom");
    ck_assert_str_eq(rig_failure(r, TW_FAILURE_FILE), "main.lua");
    ck_assert_str_eq(rig_failure(r, TW_FAILURE_LINE), "3");
    ck_assert_str_eq(rig_failure(r, TW_FAILURE_TRACEBACK),
                     "stack traceback:\n\t[C]: in function 'error'\n\tmain.lua:3: in local 'deep'\n"
                     "\tmain.lua:4: in main chunk");
    ck_assert_str_eq(rig_eval(r, "return seen"), "main.lua:3: boom");
    rig_free(r);
}
END_TEST

START_TEST(any_value_can_be_raised) {
    static const char *const cases[][2] = {
        {"error()", "(error object is a nil value)"},
        {"error(0/0)", "nan"},
        {"error({})", "(error object is a table value)"},
        {"error(setmetatable({}, {__tostring = function() return 'mine' end}))", "mine"},
        {"error(setmetatable({}, {__tostring = error}))", "(error object is a table value)"},
        {"local function f() return 1 + f() end f()", "main.lua:1: stack overflow"},
    };
    rig *r = rig_default();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ck_assert_int_eq(rig_run(r, cases[i][0]), TW_OUTCOME_FAILED);
        ck_assert_str_eq(rig_failure(r, TW_FAILURE_TEXT), cases[i][1]);
    }
    rig_free(r);
}
END_TEST

START_TEST(a_wait_inside_coroutines_suspends_the_task_and_holds_them) {
    rig *r = rig_default();
    const char *source = "inner = coroutine.create(function()\n"
                         "  wait()\n"
                         "  coroutine.yield(7) end)\n"
                         "task = coroutine.running()\n"
                         "return coroutine.wrap(function() return coroutine.resume(inner) end)()";
    ck_assert_int_eq(rig_start(r, source), TW_OUTCOME_SUSPENDED);
    lua_State *task = r->task;
    tw_buffer place = {0};
    tw_sandbox_where(task, &place);
    ck_assert_str_eq(tw_buffer_text(&place), "main.lua:2");
    tw_buffer_free(&place);
    rig_eval(r, "for _, held in ipairs {inner, task} do\n"
                "  assert(coroutine.status(held) == 'normal')\n"
                "  assert(not coroutine.resume(held) and not pcall(coroutine.close, held))\n"
                "end");
    ck_assert_int_eq(rig_resume(r, task), TW_OUTCOME_RETURNED);
    ck_assert_int_eq(lua_tointeger(task, 2), 7);
    rig_eval(r, "assert(coroutine.status(inner) == 'suspended')\n"
                "assert(coroutine.status(task) == 'dead' and not coroutine.resume(task))");
    rig_free(r);
}
END_TEST

START_TEST(a_task_is_the_main_coroutine) {
    rig_check("assert(not coroutine.isyieldable() and select(2, coroutine.running()))\n"
              "assert(select(2, pcall(coroutine.yield)):find('outside a coroutine'))\n"
              "assert(coroutine.wrap(coroutine.isyieldable)())");
}
END_TEST

START_TEST(pinned_globals_hold_under_a_metatable) {
    rig_check("local pinned = state\n"
              "state = 1; assert(state == pinned and state.assigned == 1)\n"
              "assert(getmetatable(_G) == nil)\n"
              "local strict = {__index = function(_, k) error('no ' .. k, 2) end}\n"
              "setmetatable(_G, strict)\n"
              "fresh = 1; assert(rawget(_G, 'fresh') == 1 and getmetatable(_G) == strict)\n"
              "strict.__newindex = function(_, k) error('new ' .. k, 2) end\n"
              "assert(select(2, pcall(function() return x end)) == 'main.lua:8: no x')\n"
              "assert(select(2, pcall(function() y = 1 end)) == 'main.lua:9: new y')\n"
              "state = 2; assert(state == pinned and state.assigned == 2)\n"
              "rawset(_G, 'state', 3); assert(state == pinned and state.assigned == 3)\n"
              "setmetatable(_G, {__index = {x = 5}}); assert(x == 5)\n"
              "setmetatable(_G, nil); state = nil; assert(x == nil and state == pinned)");
}
END_TEST

START_TEST(domains_share_nothing) {
    rig *r = rig_default();
    rig_eval(r, "function string.trim() return 'mine' end; math.pi = 3; shared = true\n"
                "getmetatable('').__mod = string.format; tostring({})");
    tw_domain *first = r->domain;
    rig_add_domain(r);
    rig_eval(r, "assert(('x').trim == nil and math.pi > 3 and not load('return shared')())\n"
                "assert(not pcall(function() return '%d' % 1 end))\n"
                "assert(tostring({}) == 'table: 00000001')");
    tw_domain_free(r->domain);
    r->domain = first;
    ck_assert_str_eq(rig_eval(r, "return ('x'):trim() .. '%d' % 1"), "mine1");
    rig_free(r);
}
END_TEST

START_TEST(modules_come_from_the_game_alone) {
    rig *r = rig_default();
    r->files = (const char *const[]){
        "a/b.lua",    "#!/bin/lua\nwait(); loads = (loads or 0) + 1; return {...}",
        "c/init.lua", "",
        "bad.lua",    "\nx =",
        "../up.lua",  "",
        "/root.lua",  "",
        NULL,
    };
    rig_eval(r,
             "local b, path = require 'a.b'\n"
             "assert(b[1] == 'a.b' and b[2] == 'a/b.lua' and path == 'a/b.lua')\n"
             "assert(require 'a.b' == b and loads == 1 and package.loaded['a.b'] == b)\n"
             "assert(require 'c' == true and require 'string' == string and require '_G' == _G)\n"
             "package.preload.p = function() return 4 end; assert(require 'p' == 4)\n"
             "assert(select(2, pcall(require, 'bad')):find('bad.lua:2:'))\n"
             "assert(select(2, pcall(require, 'x')):find(\"no file 'x/init.lua'\"))\n"
             "package.path = './a/?.lua;../?.lua;/?.lua;?.lua'; assert(require 'b')\n"
             "for _, name in ipairs {'up', 'root', '/root', '../up', 'a/b\\0'} do\n"
             "  assert(not pcall(require, name), name)\n"
             "end");
    ck_assert_int_eq(r->waits, 2);
    rig_free(r);
}
END_TEST

START_TEST(an_overrun_ends_the_task) {
    rig *r = rig_new(RIG_MEMORY, 100000);
    ck_assert_int_eq(rig_run(r, "\nwhile true do pcall(function() while true do end end) end"),
                     TW_OUTCOME_OVERRAN);
    ck_assert_ptr_nonnull(strstr(rig_failure(r, TW_FAILURE_TEXT), "main.lua:2: instruction"));
    ck_assert_str_eq(rig_eval(r, "local keys = ''\n"
                                 "for k in pairs {b = 1, a = 1, 5, [0.5] = math.random(3)} do\n"
                                 "  keys = keys .. k end return keys"),
                     "0.51ab");
    rig_free(r);
}
END_TEST

void add_task_tests(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "tasks");
    tcase_add_test(tests, a_task_leaves_only_its_results);
    tcase_add_test(tests, a_failure_names_its_place_after_clean_up_has_waited);
    tcase_add_test(tests, any_value_can_be_raised);
    tcase_add_test(tests, a_wait_inside_coroutines_suspends_the_task_and_holds_them);
    tcase_add_test(tests, a_task_is_the_main_coroutine);
    tcase_add_test(tests, pinned_globals_hold_under_a_metatable);
    tcase_add_test(tests, domains_share_nothing);
    tcase_add_test(tests, modules_come_from_the_game_alone);
    tcase_add_test(tests, an_overrun_ends_the_task);
}
