#include "lua/api/tasks.h"

#include <math.h>

#include "lua/api/joins.h"
#include "lua/sandbox.h"
#include "sim/clock.h"
#include "sim/timer.h"

// In instructions. These bound how many tasks and timers one tick can make.
enum { SPAWN_COST = 200, TIMER_COST = 100 };

static const char task_kind[] = "task";
static const char timer_kind[] = "timer";

void tw_api_add(lua_State *L, const luaL_Reg *functions, void *context) {
    lua_pushlightuserdata(L, context);
    luaL_setfuncs(L, functions, 1);
}

void tw_api_define_handle(lua_State *L, const char *kind, const luaL_Reg *methods, void *context) {
    luaL_newmetatable(L, kind);
    lua_newtable(L);
    tw_api_add(L, methods, context);
    lua_setfield(L, -2, "__index");
    lua_pushstring(L, kind);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}

tw_task *tw_test_task(lua_State *L, int index) {
    return luaL_testudata(L, index, task_kind);
}

tw_task *tw_spawn(lua_State *L, tw_scheduler *scheduler, int count) {
    tw_charge(L, SPAWN_COST + count);
    tw_task *task = tw_task_spawn(scheduler, L, count);
    luaL_setmetatable(L, task_kind);
    return task;
}

static double check_length(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TNUMBER);
    double length = lua_tonumber(L, index);
    luaL_argcheck(L, !isnan(length), index, "a wait cannot be NaN");
    return length;
}

int64_t tw_check_wait(lua_State *L, tw_scheduler *scheduler, int index) {
    return tw_wait_of_seconds(tw_scheduler_step(scheduler), check_length(L, index));
}

void tw_check_cancelled(lua_State *L, tw_scheduler *scheduler) {
    if (tw_task_status_of(tw_task_running(scheduler)) == TW_TASK_CANCELLED) {
        lua_pushliteral(L, TW_CANCELLATION);
        lua_error(L);
    }
}

void tw_check_can_wait(lua_State *L, tw_scheduler *scheduler) {
    if (tw_scheduler_is_closed(scheduler)) {
        luaL_error(L, "cannot wait in a stop handler or an invariant");
    }
    if (!tw_can_suspend(L)) {
        luaL_error(L, "cannot wait here: a library function that called this code must finish "
                      "first (docs/determinism.md lists them)");
    }
}

static int after_sleep(lua_State *L, int status, lua_KContext context) {
    (void)status;
    (void)context;
    tw_check_cancelled(L, tw_api_context(L));
    return 0;
}

static int sleep_for(lua_State *L, tw_scheduler *scheduler, int64_t wait) {
    tw_check_cancelled(L, scheduler);
    tw_check_can_wait(L, scheduler);
    tw_wait_begin(scheduler, true);
    tw_wait_for_time(scheduler, wait);
    return tw_suspend(L, 0, after_sleep);
}

static int api_sleep(lua_State *L) {
    tw_scheduler *scheduler = tw_api_context(L);
    return sleep_for(L, scheduler, tw_check_wait(L, scheduler, 1));
}

static int api_sleep_ticks(lua_State *L) {
    tw_scheduler *scheduler = tw_api_context(L);
    double length = check_length(L, 1);
    int64_t ticks = length <= 0 ? 0 : length >= 0x1p63 ? TW_NEVER : luaL_checkinteger(L, 1);
    return sleep_for(L, scheduler, tw_wait_of_ticks(tw_scheduler_step(scheduler), ticks));
}

static int api_spawn(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    tw_spawn(L, tw_api_context(L), lua_gettop(L) - 1);
    return 1;
}

static int start_timer(lua_State *L, bool repeats) {
    tw_scheduler *scheduler = tw_api_context(L);
    int64_t wait = tw_check_wait(L, scheduler, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 2);
    tw_charge(L, TIMER_COST);
    tw_timer_start(scheduler, L, wait, repeats);
    luaL_setmetatable(L, timer_kind);
    return 1;
}

static int api_after(lua_State *L) {
    return start_timer(L, false);
}

static int api_every(lua_State *L) {
    return start_timer(L, true);
}

static int timer_cancel(lua_State *L) {
    tw_timer_cancel(luaL_checkudata(L, 1, timer_kind));
    return 0;
}

static int task_await(lua_State *L) {
    luaL_checkudata(L, 1, task_kind);
    return tw_api_await(L);
}

static int task_cancel(lua_State *L) {
    tw_task_cancel(luaL_checkudata(L, 1, task_kind));
    return 0;
}

static tw_task_status read_status(lua_State *L) {
    tw_task *task = luaL_checkudata(L, 1, task_kind);
    tw_task_collect(tw_api_context(L), task);
    return tw_task_status_of(task);
}

static int task_status(lua_State *L) {
    static const char *const names[] = {[TW_TASK_RUNNING] = "running",
                                        [TW_TASK_DONE] = "done",
                                        [TW_TASK_FAILED] = "failed",
                                        [TW_TASK_CANCELLED] = "cancelled"};
    lua_pushstring(L, names[read_status(L)]);
    return 1;
}

static int task_result(lua_State *L) {
    tw_task_status status = read_status(L);
    if (status == TW_TASK_DONE) {
        int count = tw_task_push_results(L, 1);
        tw_charge(L, count);
        return count;
    }
    lua_pushnil(L);
    return 1 + (status == TW_TASK_FAILED ? tw_task_push_results(L, 1) : 0);
}

void tw_tasks_init(lua_State *L, tw_scheduler *scheduler) {
    static const luaL_Reg task_methods[] = {{"await", task_await},
                                            {"cancel", task_cancel},
                                            {"result", task_result},
                                            {"status", task_status},
                                            {NULL, NULL}};
    static const luaL_Reg timer_methods[] = {{"cancel", timer_cancel}, {NULL, NULL}};
    tw_api_define_handle(L, task_kind, task_methods, scheduler);
    tw_api_define_handle(L, timer_kind, timer_methods, scheduler);
}

void tw_tasks_open(lua_State *L, tw_scheduler *scheduler) {
    static const luaL_Reg functions[] = {
        {"after", api_after},  {"every", api_every}, {"gather", tw_api_gather},
        {"race", tw_api_race}, {"sleep", api_sleep}, {"sleep_ticks", api_sleep_ticks},
        {"spawn", api_spawn},  {NULL, NULL}};
    tw_api_add(L, functions, scheduler);
}
