// Makes a list of records that shows a bug as short, and as early, as it can.
#pragma once

#include "record/inputs.h"

// Whether the bug shows with these records, by tick `*last`. If so it lowers `*last` to its tick.
typedef bool tw_shows_bug(void *context, const tw_inputs *records, int64_t *last);

// The records show the bug on tick `*last`. The effort is bounded by ticks, not by real time, so
// the result is the same on every machine.
void tw_shrink(tw_inputs *records, int64_t *last, tw_shows_bug *shows, void *context);
