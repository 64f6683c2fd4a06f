// Tells a profiler where a room's instructions go. It only reads, makes no Lua value, and installs
// no hook of its own: the threads of a profiled room carry a mark that luaG_traceexec's wrap sees.
#pragma once

#include "lua/sandbox/internal.h"

// A bit of a hook's mask that Lua has no use for.
enum { TW_SAMPLED_MASK = 1 << 6 };

// For just before each instruction.
void tw_sampler_count(tw_sandbox *sandbox);

// Makes `turn`, or NULL, the one that runs.
void tw_sampler_switch(tw_sandbox *sandbox, tw_turn *turn);

static inline void tw_set_turn(tw_sandbox *sandbox, tw_turn *turn) {
    if (sandbox->sampler.profiler) {
        tw_sampler_switch(sandbox, turn);
    } else {
        sandbox->turn = turn;
    }
}
