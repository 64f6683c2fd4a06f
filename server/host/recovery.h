// Brings a match back from a recording: its own after a restart, or another's up to some tick, to
// play on from there. It goes in slices, so the worker serves its other rooms meanwhile.
#pragma once

#include "host/match_state.h"

void tw_recovery_begin(tw_match *match);

// Puts it ahead of the rooms that nobody waits for.
void tw_recovery_hurry(tw_match *match);

// In the end the match goes live, or fails.
void tw_recovery_run_slice(tw_match *match);

// Whether it may have crashed the server before, and is being tried again. No other recovery on its
// worker runs meanwhile, so another crash is its own.
bool tw_recovery_is_on_trial(const tw_match *match);

// Does nothing if there is none.
void tw_recovery_free(tw_match *match);
