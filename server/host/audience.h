// What a match tells its clients. Only call these while its lines are safe, tw_audience_send_pace
// aside.
#pragma once

#include "host/match_state.h"

// Whether there is nothing to pass on until the next view, and that is due within the given time.
// This may be asked at any time.
bool tw_audience_can_wait(const tw_match *match, uint64_t patience_ns);

// Passes on the room's new outputs, and on a snapshot tick its views. False if the state was too
// large to publish: the room has then ended, and there is a new line to store.
bool tw_audience_update(tw_match *match);

void tw_audience_send_pace(tw_match *match);

// Sends `end` to each client that was admitted, and closes it.
void tw_audience_send_end(tw_match *match);

// Appends an ended room's reason, result and hash, as JSON members that each follow a comma.
void tw_audience_write_ending(const tw_match *match, tw_buffer *out);
