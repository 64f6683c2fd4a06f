#include "sim/timer.h"

#include <lauxlib.h>

#include "base/prefetch.h"
#include "sim/clock.h"
#include "sim/internal.h"

static int64_t now(const tw_scheduler *scheduler) {
    return scheduler->tick * scheduler->step.units_per_tick;
}

static void aim(tw_timer *timer, int64_t target) {
    tw_scheduler *scheduler = timer->owner->scheduler;
    timer->slot.order.target = target;
    timer->slot.order.tick = tw_tick_of_target(scheduler->step, scheduler->tick, target);
    tw_timer_heap_add(&scheduler->timers, &timer->slot);
}

void tw_timer_set(tw_timer *timer, tw_owner *owner, int64_t wait) {
    timer->owner = owner;
    timer->slot.order.serial = ++owner->scheduler->serial;
    tw_list_append(&owner->timers, &timer->in_owner);
    aim(timer, wait == TW_NEVER ? TW_NEVER : now(owner->scheduler) + wait);
}

tw_timer *tw_timer_start(tw_scheduler *scheduler, lua_State *L, int64_t wait, bool repeats) {
    tw_timer *timer = lua_newuserdatauv(L, sizeof *timer, 1);
    *timer = (tw_timer){.period = repeats ? wait : -1};
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, 1);
    lua_pushvalue(L, -1);
    timer->anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    tw_timer_set(timer, scheduler->running->owner, wait);
    return timer;
}

void tw_timer_cancel(tw_timer *timer) {
    if (!timer->owner) {
        return;
    }
    tw_scheduler *scheduler = timer->owner->scheduler;
    scheduler->serial++;
    tw_timer_heap_remove(&scheduler->timers, &timer->slot);
    tw_list_remove(&timer->in_owner);
    timer->owner = NULL;
    if (!timer->sleeper) {
        luaL_unref(scheduler->L, LUA_REGISTRYINDEX, timer->anchor);
    }
}

void tw_timers_set_paused(tw_owner *owner) {
    tw_scheduler *scheduler = owner->scheduler;
    TW_LIST_EACH (link, &owner->timers) {
        tw_timer *timer = TW_ITEM(link, tw_timer, in_owner);
        tw_timer_heap_remove(&scheduler->timers, &timer->slot);
        if (!owner->paused) {
            if (timer->slot.order.tick < scheduler->tick) {
                timer->slot.order.tick = scheduler->tick;
            }
            tw_timer_heap_add(&scheduler->timers, &timer->slot);
        }
    }
}

int64_t tw_timers_next_tick(const tw_scheduler *scheduler) {
    const tw_timer_batch *first = tw_timer_heap_first(&scheduler->timers);
    return first ? first->tick : TW_NEVER;
}

// The first of its targets that lies ahead: those that it has missed fire only once.
static int64_t next_target(const tw_timer *timer, int64_t time) {
    if (timer->period == 0) {
        return time;
    }
    return time - (time - timer->slot.order.target) % timer->period + timer->period;
}

static void fire(tw_scheduler *scheduler, tw_timer *timer) {
    tw_owner *owner = timer->owner;
    lua_rawgeti(scheduler->L, LUA_REGISTRYINDEX, timer->anchor);
    lua_getiuservalue(scheduler->L, -1, 1);
    lua_remove(scheduler->L, -2);
    if (timer->period < 0) {
        tw_timer_cancel(timer);
    } else {
        tw_timer_heap_remove(&scheduler->timers, &timer->slot);
        aim(timer, next_target(timer, now(scheduler)));
    }
    tw_scheduler_start(scheduler, owner, 0);
}

// With many sleepers, waking one is mostly waiting for memory. So each step also fetches a little
// more of each of the next few.
static void prefetch_sleepers(const tw_scheduler *scheduler, tw_timer_batch *batch) {
    enum { STAGES = 5 };
    const tw_timer_slot *farthest = tw_timer_batch_ahead(batch, STAGES + 2);
    if (!farthest) {
        return;
    }
    tw_prefetch((const char *)farthest - offsetof(tw_task, timer.slot), sizeof(tw_task));
    for (int stage = 0; stage < STAGES; stage++) {
        tw_timer_slot *slot = tw_timer_batch_ahead(batch, (size_t)(STAGES - stage));
        const tw_task *sleeper = slot ? TW_ITEM(slot, tw_timer, slot)->sleeper : NULL;
        if (sleeper) {
            scheduler->runner->prefetch(sleeper->thread, stage);
        }
    }
}

void tw_timers_run_due(tw_scheduler *scheduler) {
    while (tw_timers_next_tick(scheduler) <= scheduler->tick) {
        tw_timer_batch *batch = tw_timer_heap_first(&scheduler->timers);
        prefetch_sleepers(scheduler, batch);
        tw_timer *timer = TW_ITEM(tw_timer_batch_ahead(batch, 0), tw_timer, slot);
        if (timer->sleeper) {
            tw_wait_wake(timer->sleeper);
        } else {
            fire(scheduler, timer);
        }
        tw_scheduler_run_ready(scheduler);
    }
}
