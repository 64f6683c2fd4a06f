// Turns the waits that scripts ask for into exact game time, in a step's units.
#pragma once

#include "base/step.h"

// Whole milliseconds, halves up; exactly n ticks if that rounds to the same millisecond. Negative
// is 0, and a wait that outlasts the clock is TW_NEVER. `seconds` is not NaN.
int64_t tw_wait_of_seconds(tw_step step, double seconds);
int64_t tw_wait_of_ticks(tw_step step, int64_t ticks);

// The first tick after `now` whose time is at or past `target`, or TW_NEVER.
int64_t tw_tick_of_target(tw_step step, int64_t now, int64_t target);
