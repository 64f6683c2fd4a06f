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

// A request to a match, and its answer. It goes to the worker and comes back to the front.
typedef struct tw_call {
    tw_link link;
    void (*perform)(tw_match *match, struct tw_call *call); // one of those in control.h
    void (*on_answer)(void *call);                          // on the front; frees the call
    tw_exchange *exchange;
    json_t *body;
    tw_game *game;

    int status;       // of HTTP
    tw_buffer answer; // with 200 a JSON object, else an error's text

    // For the match.
    tw_match *match;
    int64_t awaited_batch;
    json_t *record; // that it queued
    bool awaits_steps;
} tw_call;

tw_call *tw_call_new(void (*perform)(tw_match *match, tw_call *call));
void tw_call_free(void *context); // a tw_call
void tw_call_fail(tw_call *call, int status, const char *text);

// Takes over what the plan holds. The match lasts until it is dismissed or its worker stops.
tw_match *tw_match_launch(struct tw_worker *worker, const tw_match_plan *plan);
void tw_match_send_client(tw_match *match, tw_client *client);
void tw_match_send_call(tw_match *match, tw_call *call);
void tw_match_dismiss(tw_match *match);
