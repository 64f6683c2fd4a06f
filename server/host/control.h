// What an operator can ask of a match.
#pragma once

#include "host/call.h"

// A call's `perform` is one of these. It fails the call, or adds JSON members to the answer,
// each after a comma. docs/http.md has the bodies and answers.
void tw_control_confirm(tw_match *match, tw_call *call); // that a new room is there
void tw_control_inspect(tw_match *match, tw_call *call);
void tw_control_close(tw_match *match, tw_call *call);
void tw_control_pause(tw_match *match, tw_call *call);
void tw_control_resume(tw_match *match, tw_call *call);
void tw_control_step(tw_match *match, tw_call *call);
void tw_control_set_time_scale(tw_match *match, tw_call *call);
void tw_control_post_event(tw_match *match, tw_call *call);
void tw_control_add_bot(tw_match *match, tw_call *call);
void tw_control_reload(tw_match *match, tw_call *call); // from the call's `game`

// For --watch: an edit that gave the call's `game`, or one that failed with the body's "error".
void tw_control_follow_edit(tw_match *match, tw_call *call);

// Queues the reload of what differs from `game`, and logs why if it cannot.
void tw_control_reload_changes(tw_match *match, tw_game *game);
