// Deals out a room's outputs: to the log, to the seats, and to the clients that they are for.
#pragma once

#include "host/match_state.h"

// Those that have not been seen yet.
void tw_deliver_outputs(tw_match *match);

// Writes to the log, and to the clients that may read it.
void tw_deliver_log(tw_match *match, const tw_log_entry *entry);
