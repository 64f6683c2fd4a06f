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
    if (seconds >= tw_step_seconds(step, step.last_tick)) {
        return TW_NEVER;
    }
    int64_t units_per_millisecond = step.units_per_second / 1000;
    int64_t wait = round_to_milliseconds(seconds) * units_per_millisecond;
    // A whole number of ticks that rounds to the same millisecond is what was meant.
    int64_t earliest = wait - units_per_millisecond / 2;
    int64_t below = wait - wait % step.units_per_tick;
    int64_t whole = below >= earliest ? below : below + step.units_per_tick;
    return whole < earliest + units_per_millisecond ? whole : wait;
}

int64_t tw_wait_of_ticks(tw_step step, int64_t ticks) {
    if (ticks >= step.last_tick) {
        return TW_NEVER;
    }
    return ticks > 0 ? ticks * step.units_per_tick : 0;
}

int64_t tw_tick_of_target(tw_step step, int64_t now, int64_t target) {
    int64_t tick = target / step.units_per_tick + (target % step.units_per_tick != 0);
    if (tick <= now) {
        tick = now + 1;
    }
    return tick > step.last_tick ? TW_NEVER : tick;
}
