// The length of one tick, as an exact fraction of a second. Its unit is the largest one in which
// both a tick and a millisecond are whole numbers, so game time never needs a float.
#pragma once

#include <stdint.h>

#include "base/error.h"

// The tick of something that will not happen.
#define TW_NEVER INT64_MAX

// Only the two functions below make one.
typedef struct {
    int64_t units_per_tick;
    int64_t units_per_second;
    int64_t last_tick; // that a room can reach: over a century away, and exact as a JSON number
} tw_step;

tw_step tw_step_of(int64_t units_per_tick, int64_t units_per_second);

// Reads "60hz", "59.94 Hz", "16ms" or "2s", with up to three decimals: from 1 ms to an hour.
bool tw_step_parse(const char *text, tw_step *step, tw_error *error);

// The time of a tick.
double tw_step_seconds(tw_step step, int64_t tick);
int64_t tw_step_milliseconds(tw_step step, int64_t tick); // rounded down

// The first tick whose time is at or past `seconds`, or the last tick if none is.
int64_t tw_step_tick_at(tw_step step, double seconds);
