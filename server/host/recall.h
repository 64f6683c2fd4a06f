// Rebuilds the host's side of a room's seats from its recording.
#pragma once

#include "host/match_state.h"

// For each record, then for the outputs of its tick.
void tw_recall_record(tw_match *match, const tw_record *record);
void tw_recall_outputs(tw_match *match);

// For a room that is back, with no client.
void tw_recall_finish(tw_match *match);

// Voids every token and `ack`: they belong to the room that this one was forked from.
void tw_recall_forget_clients(tw_match *match);
