// A match is a room as it is hosted: with a recording on disk, a pace, and clients. It lives on one
// worker. This is how the front reaches it; match_state.h is the view from inside.
#pragma once

#include "game/game.h"
#include "host/client.h"

typedef struct tw_match tw_match;

typedef struct {
    char code[TW_CODE_SIZE];
    json_t *header; // the recording's "host" object
    tw_game *game;  // may be NULL if there is a `source`

    // For a new room.
    char *seed; // NULL: a random one
    json_t *options;

    // For one that comes from a recording.
    char source[TW_CODE_SIZE]; // its own code, or that of the recording to play on from
    int64_t tick;              // to play on from
    int attempts;              // recoveries that the process died in
} tw_match_plan;

// Takes over what the plan holds. The match lasts until it is dismissed or its worker stops.
tw_match *tw_match_launch(struct tw_worker *worker, const tw_match_plan *plan);
void tw_match_send_client(tw_match *match, tw_client *client);
void tw_match_dismiss(tw_match *match);
