#include <lualib.h>

#include "lua/sandbox/libraries.h"

void tw_push_string_library(lua_State *L) {
    luaopen_string(L);
}

void tw_push_utf8_library(lua_State *L) {
    luaopen_utf8(L);
}

void tw_push_table_library(lua_State *L) {
    luaopen_table(L);
}
