#include "room/source.h"

#include "base/text.h"
#include "room/basic_script.h"
#include "room/files.h"

// Compiles the room's scratch text, which a raise cannot leak.
static bool load_lua(tw_script *script, tw_error *error) {
    lua_State *L = script->room->L;
    tw_buffer *text = &script->room->scratch.text;
    if (!tw_domain_load(script->domain, L, script->path, tw_buffer_text(text), text->length)) {
        tw_error_set(error, "%s", lua_tostring(L, -1));
        lua_pop(L, 1);
        return false;
    }
    return true;
}

bool tw_source_load(tw_script *script, tw_error *error) {
    tw_room *room = script->room;
    room->scratch.text.length = 0;
    if (!tw_room_read_source(room, script->path, &room->scratch.text)) {
        return tw_fail(error, "%s: the game has no such file", script->path);
    }
    if (tw_text_ends_with(script->path, ".bas")) {
        return tw_basic_load(script, error);
    }
    return load_lua(script, error);
}
