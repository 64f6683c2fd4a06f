// Running a BASIC program as a script. Its compiled chunk is named TW_BASIC_CHUNK, and the run-time
// library's modules are named so that they never count as a script's place. Messages carry
// "TW_BASIC_CHUNK:LINE" until they are shown, when that becomes the BASIC file and line.
#pragma once

#include "basic/basic.h"
#include "room/scripts.h"

#define TW_BASIC_CHUNK "[BASIC]"
#define TW_BASIC_LIBRARY "[library]"

struct tw_basic_script {
    tw_basic_program program; // without its Lua text, once that is loaded
    int sprites;              // a reference to a table: name -> the sprite that it made
    bool has_ended;
};

// basic_script.c

// Compiles the room's scratch text, and pushes the script's top level on the main stack. Protected.
bool tw_basic_load(tw_script *script, tw_error *error);

// Takes a script's sprites out of the display, or gives their names back to its other version.
void tw_basic_remove_sprites(tw_script *script);

// Touches no Lua value. NULL is allowed.
void tw_basic_script_free(tw_basic_script *basic);

// basic_host.c: pushes the table of private functions that the run-time library is given.
void tw_basic_push_host(tw_script *script);

// basic_errors.c

// host.raise(message), and host.locate(error) -> the error with its place, its bare message.
int tw_basic_raise(lua_State *L);
int tw_basic_locate(lua_State *L);

// Logs a warning with the line that is running.
void tw_basic_warn(const tw_script *script, lua_State *L, const char *message);

// Rewrites the failure (sim/outcome.h) on top of the main stack in BASIC's terms.
void tw_basic_translate_failure(const tw_script *script);

// Rewrites "file:line" as tw_sandbox_where gives it.
void tw_basic_translate_place(const tw_script *script, tw_buffer *place);

// Sets the error for a chunk that Lua refused with `message`.
void tw_basic_explain_refusal(const tw_basic_script *basic, const char *message, tw_error *error);
