#include "room/basic_script.h"

#include <lauxlib.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "room/display.h"
#include "room/files.h"

static int after_top_level(lua_State *L, int status, lua_KContext context) {
    (void)L;
    (void)status;
    (void)context;
    return 0;
}

// Its upvalues are the host table and the compiled chunk.
static int run_top_level(lua_State *L) {
    lua_getfield(L, lua_upvalueindex(1), "module");
    lua_pushliteral(L, "core.lua");
    lua_call(L, 1, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_callk(L, 2, 0, 0, after_top_level);
    return 0;
}

bool tw_basic_load(tw_script *script, tw_error *error) {
    tw_room *room = script->room;
    lua_State *L = room->L;
    tw_basic_script *basic = script->basic = tw_alloc(sizeof *basic);
    basic->sprites = LUA_NOREF;
    tw_basic_source source = {.path = script->path,
                              .text = room->scratch.text.data,
                              .length = room->scratch.text.length,
                              .read_source = tw_room_read_source,
                              .context = room};
    if (!tw_basic_compile(&source, &basic->program, error)) {
        return false;
    }
    tw_basic_push_host(script);
    tw_buffer *lua = &basic->program.lua;
    bool is_loaded = tw_domain_load(script->domain, L, TW_BASIC_CHUNK, lua->data, lua->length);
    tw_buffer_free(lua);
    if (!is_loaded) {
        tw_basic_explain_refusal(basic, lua_tostring(L, -1), error);
        lua_pop(L, 2);
        return false;
    }
    // The chunk uses no global, and would fail at once if a name were left undeclared.
    lua_pushnil(L);
    lua_setupvalue(L, -2, 1);
    lua_pushcclosure(L, run_top_level, 2);
    return true;
}

// During a reload both versions exist, and share a rank.
static int sprites_of_other_version(const tw_script *script) {
    TW_LIST_EACH (link, &script->room->scripts) {
        const tw_script *other = TW_ITEM(link, tw_script, link);
        if (other != script && other->rank == script->rank && other->basic) {
            return other->basic->sprites;
        }
    }
    return LUA_NOREF;
}

void tw_basic_remove_sprites(tw_script *script) {
    lua_State *L = script->room->L;
    int base = lua_gettop(L);
    int own = base + 1;
    int others = base + 2;
    int shown = base + 4;
    tw_push_ref(L, script->basic->sprites);
    tw_push_ref(L, sprites_of_other_version(script));
    tw_push_ref(L, script->room->state);
    if (lua_istable(L, own) && tw_display_push_sprites(L, -1)) {
        script->room->game_turns++;
        for (lua_pushnil(L); lua_next(L, own); lua_settop(L, shown + 1)) {
            lua_pushvalue(L, shown + 1);
            lua_rawget(L, shown);
            if (!lua_rawequal(L, -1, -2)) {
                continue;
            }
            lua_pushvalue(L, shown + 1);
            if (lua_istable(L, others)) {
                lua_pushvalue(L, -1);
                lua_rawget(L, others);
            } else {
                lua_pushnil(L);
            }
            lua_rawset(L, shown);
        }
    }
    lua_settop(L, base);
    luaL_unref(L, LUA_REGISTRYINDEX, script->basic->sprites);
}

void tw_basic_script_free(tw_basic_script *basic) {
    if (basic) {
        tw_basic_program_free(&basic->program);
        free(basic);
    }
}
