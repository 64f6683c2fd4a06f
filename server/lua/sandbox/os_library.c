#include "lua/sandbox/libraries.h"

static double read_clock(lua_State *L) {
    const tw_sandbox_config *config = &tw_sandbox_of(L)->config;
    tw_note_clock_reading(L);
    return config->seconds(config->context);
}

static int os_clock(lua_State *L) {
    lua_pushnumber(L, read_clock(L));
    return 1;
}

static int os_time(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)read_clock(L));
    return 1;
}

void tw_push_os_library(lua_State *L) {
    static const luaL_Reg functions[] = {{"clock", os_clock}, {"time", os_time}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
