#include "sim/clock.h"

static int64_t round_to_milliseconds(double seconds) {
    int64_t whole = (int64_t)seconds;
    // Nanoseconds first: 1.0005 is stored as a shade less, and was still meant as a half.
    int64_t nanoseconds = (int64_t)((seconds - (double)whole) * 1e9 + 0.5);
    return whole * 1000 + (nanoseconds + 500000) / 1000000;
}

int64_t tw_wait_of_seconds(tw_step step, double seconds) {
    if (seconds <= 0) {
        return 0;
    }
    if (seconds >= tw_step_seconds(step, tw_step_last_tick(step))) {
        return TW_NEVER;
    }
    int64_t units_per_millisecond = step.units_per_second / 1000;
    int64_t milliseconds = round_to_milliseconds(seconds);
    int64_t wait = milliseconds * units_per_millisecond;
    int64_t ticks_below = wait / step.units_per_tick;
    for (int64_t ticks = ticks_below; ticks <= ticks_below + 1; ticks++) {
        int64_t exact = ticks * step.units_per_tick;
        if ((exact + units_per_millisecond / 2) / units_per_millisecond == milliseconds) {
            return exact;
        }
    }
    return wait;
}

int64_t tw_wait_of_ticks(tw_step step, int64_t ticks) {
    if (ticks >= tw_step_last_tick(step)) {
        return TW_NEVER;
    }
    return ticks > 0 ? ticks * step.units_per_tick : 0;
}

int64_t tw_tick_of_target(tw_step step, int64_t now, int64_t target) {
    int64_t tick = target / step.units_per_tick + (target % step.units_per_tick != 0);
    if (tick <= now) {
        tick = now + 1;
    }
    return tick > tw_step_last_tick(step) ? TW_NEVER : tick;
}
