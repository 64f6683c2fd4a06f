// Each script in agreement/ runs in the sandbox and in a stock Lua state, and returns a list of
// lines: one for each call that it made with seeded random arguments. The lists must be equal.
#include "rig.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"

static const char *const scripts[] = {"patterns", "strings", "tables",
                                      "numbers",  "dates",   "coroutines"};

static void add_file(tw_buffer *text, const char *name) {
    char *path = tw_format("%s/%s.lua", AGREEMENT_FOLDER, name);
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot read %s", path);
    for (int byte; (byte = getc(file)) != EOF;) {
        tw_buffer_add_char(text, (char)byte);
    }
    fclose(file);
    free(path);
}

START_TEST(the_sandbox_agrees_with_stock_lua) {
    setenv("TZ", "UTC", 1);
    tzset();
    tw_buffer text = {0};
    tw_buffer_add_text(&text, "local trial = (function() ");
    add_file(&text, "trial");
    tw_buffer_add_text(&text, " end)(); (function(...) ");
    add_file(&text, scripts[_i]);
    tw_buffer_add_text(&text, " end)(trial); return trial.lines");
    const char *source = tw_buffer_text(&text);

    lua_State *stock = luaL_newstate();
    luaL_openlibs(stock);
    bool ran = luaL_loadbuffer(stock, source, text.length, "@main.lua") == LUA_OK &&
               lua_pcall(stock, 0, 1, 0) == LUA_OK;
    ck_assert_msg(ran, "%s", lua_tostring(stock, -1));
    rig *r = rig_new(RIG_MEMORY, INT64_MAX);
    rig_eval(r, source);

    lua_Integer count = luaL_len(stock, 1);
    ck_assert_int_gt(count, 100);
    for (lua_Integer i = 1; i <= count + 1; i++) {
        lua_geti(stock, 1, i);
        lua_geti(r->L, 1, i);
        const char *expected = luaL_tolstring(stock, -1, NULL);
        const char *actual = luaL_tolstring(r->L, -1, NULL);
        if (strcmp(expected, actual) != 0) {
            ck_abort_msg("%s:\nstock   %s\nsandbox %s", scripts[_i], expected, actual);
        }
        lua_settop(stock, 1);
        lua_settop(r->L, 1);
    }
    rig_free(r);
    lua_close(stock);
    tw_buffer_free(&text);
}
END_TEST

void add_agreement_tests(SRunner *runner) {
    tcase_add_loop_test(tw_add_case(runner, "agreement"), the_sandbox_agrees_with_stock_lua, 0,
                        TW_COUNT(scripts));
}
