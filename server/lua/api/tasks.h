// The task functions of a script: sleep, sleep_ticks, spawn, after, every, gather and race.
// Everything here may raise.
#pragma once

#include <lauxlib.h>

#include "sim/wait.h"

// Adds `functions` to the table on top of the stack. Each finds `context` with tw_api_context.
void tw_api_add(lua_State *L, const luaL_Reg *functions, void *context);

static inline void *tw_api_context(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

// Makes the metatable of a kind of handle, out of scripts' reach.
void tw_api_define_handle(lua_State *L, const char *kind, const luaL_Reg *methods, void *context);

// Once for a room.
void tw_tasks_init(lua_State *L, tw_scheduler *scheduler);

// Into the table on top of the stack.
void tw_tasks_open(lua_State *L, tw_scheduler *scheduler);

// The task at `index`, or NULL if the value is none.
tw_task *tw_test_task(lua_State *L, int index);

// Replaces a function and `count` arguments with the handle of a new task.
tw_task *tw_spawn(lua_State *L, tw_scheduler *scheduler, int count);

// The argument at `index`, in seconds, as a wait (sim/clock.h).
int64_t tw_check_wait(lua_State *L, tw_scheduler *scheduler, int index);

// Raises if the running task has been cancelled. Every Lua wait does this before and after.
void tw_check_cancelled(lua_State *L, tw_scheduler *scheduler);

// Raises if the running task cannot be suspended here.
void tw_check_can_wait(lua_State *L, tw_scheduler *scheduler);
