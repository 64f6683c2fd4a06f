// What a match makes of a `join`: a spectator, a player who returns, or a request for a new seat.
#pragma once

#include "host/match_state.h"

// Sets the client's phase and seat. Gives NULL, or the protocol's code for the refusal.
const char *tw_admit(tw_match *match, tw_client *client, tw_error *error);

// Whether so many records wait for a tick that no more may be added, inputs aside.
bool tw_match_is_backed_up(const tw_match *match);
