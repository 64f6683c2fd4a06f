// The scheduler holds a room's clock and decides which task runs next. It knows scripts only as
// owners of tasks, timers and listeners, and has its caller run each coroutine.
//
// Tasks, timers and listeners are Lua userdata, so they count against the room's memory and a
// handle to one can never dangle. Functions that take a lua_State are for the code of a running
// task, and may raise on it. The others work on the main thread's stack, under the caller's
// lua_pcall. They raise when the room is aborted; the scheduler can then only be freed.
#pragma once

#include <lua.h>

#include "base/step.h"
#include "sim/outcome.h"

typedef struct tw_scheduler tw_scheduler;
typedef struct tw_owner tw_owner;

// `script` is what tw_owner_new was given.
typedef struct {
    lua_State *(*new_thread)(lua_State *L);
    bool (*can_reuse)(lua_State *thread);
    void (*prefetch)(lua_State *thread, int stage); // each stage in turn, before it wakes
    bool (*is_aborted)(lua_State *L);
    tw_outcome (*run)(void *script, lua_State *thread);
    void (*fault)(void *script); // the failure is on top of the main stack, and stays there
} tw_runner;

tw_scheduler *tw_scheduler_new(lua_State *L, tw_step step, const tw_runner *runner);
void tw_scheduler_free(tw_scheduler *scheduler);

// Brings it into the processor's caches.
void tw_scheduler_warm(const tw_scheduler *scheduler);

tw_step tw_scheduler_step(const tw_scheduler *scheduler);
void tw_scheduler_advance(tw_scheduler *scheduler, int64_t tick);

// The script of the running task, or NULL between tasks.
void *tw_scheduler_running_script(const tw_scheduler *scheduler);

// Pops a function and `count` arguments, and runs it as a handler up to its first wait.
tw_outcome tw_scheduler_start(tw_scheduler *scheduler, tw_owner *owner, int count);

// Pops a function and runs it as a task that cannot wait, leaving no trace if it only reads. Pushes
// its first two results (true and nil if it gave none), or its failure, which is no fault.
tw_outcome tw_scheduler_probe(tw_scheduler *scheduler, tw_owner *owner, bool *has_left_a_trace);

// Empties the ready queue.
void tw_scheduler_run_ready(tw_scheduler *scheduler);

// Work for the end of the tick. An action finds its values on top of the main stack, `L`, and may
// leave anything there.
typedef void tw_action(lua_State *L, void *context);

// Pops `count` values and queues an action with them.
void tw_scheduler_post(tw_scheduler *scheduler, lua_State *L, tw_action *action, void *context,
                       int count);

// Runs the queued actions, first in, first out, those posted meanwhile included.
void tw_scheduler_run_posted(tw_scheduler *scheduler);

// Reports as faults the spawned tasks that failed and whose failure nobody has collected.
void tw_scheduler_report_failures(tw_scheduler *scheduler);

// Faults so far, less the failures that were collected after being reported.
int64_t tw_scheduler_faults(const tw_scheduler *scheduler);

// Reports the failure on top of the main stack as a fault of `script`, and pops it.
void tw_scheduler_fault(tw_scheduler *scheduler, void *script);

// From now on no task may wait.
void tw_scheduler_close(tw_scheduler *scheduler);
bool tw_scheduler_is_closed(const tw_scheduler *scheduler);

// Listeners of equal priority run by their owners' rank, which is above 0.
tw_owner *tw_owner_new(tw_scheduler *scheduler, void *script, int64_t rank);

// A paused owner hears no event, and its timers and ready tasks are held until it resumes.
void tw_owner_set_paused(tw_owner *owner, bool paused);

// Whether it has no task, timer or listener.
bool tw_owner_is_idle(const tw_owner *owner);

// Calls `visit` for the coroutine of each of the owner's waiting tasks, oldest first.
void tw_owner_each_waiting(tw_owner *owner, void (*visit)(void *context, lua_State *thread),
                           void *context);

// Drops its listeners, timers and tasks, except a task that is running. No code runs: a dropped
// task reads as cancelled, and never resumes.
void tw_owner_clear(tw_owner *owner);

// Clears and frees it. None of its tasks may be running. The scheduler frees those that are left.
void tw_owner_free(tw_owner *owner);
