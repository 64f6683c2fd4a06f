#include "record/version.h"

#include <lua.h>

const char *tw_product_version(void) {
    return TW_VERSION;
}

const char *tw_lua_version(void) {
    return LUA_VERSION_MAJOR "." LUA_VERSION_MINOR "." LUA_VERSION_RELEASE;
}
