// A request to a match, and its answer. It goes to the worker, is performed in the match's turn,
// and comes back to the front once what it did is in the recording.
#pragma once

#include "host/match.h"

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

void tw_call_send(tw_call *call, tw_match *match);

// The rest is for the match itself.
void tw_call_perform_next(tw_match *match);
void tw_call_send_answers(tw_match *match);
void tw_call_fail_performed(tw_match *match, int status, const char *text);
void tw_call_fail_all(tw_match *match, int status, const char *text);

// Fails the call that queued `record`, if there is one.
void tw_call_refuse_record(tw_match *match, const json_t *record, const char *text);
