// A client's stay with a match: how it gets in, what its messages do, and how it goes.
#pragma once

#include "host/match_state.h"

// Runs on the worker when the lobby has sent it `context`, a client.
void tw_session_begin(void *context);

// These are for the match's turn.
void tw_session_admit_arrivals(tw_match *match);
void tw_session_answer_pings(tw_match *match);
int tw_session_count_spectators(const tw_match *match);

// Sends a client back to the lobby, where one that only wanted any room gets another.
void tw_session_turn_away(tw_client *client, const char *code, const char *text);
void tw_session_turn_away_arrivals(tw_match *match, const char *code, const char *text);

// For a match that is gone.
void tw_session_turn_away_all(tw_match *match);

// Closes and frees the client. A seat that it holds is kept for it.
void tw_session_close(tw_client *client, int close_code);

// Closes and frees the client with a last error, unless `code` is NULL. Records nothing.
void tw_session_expel(tw_client *client, const char *code, const char *text);

// Records nothing either.
void tw_session_close_all(tw_match *match, int close_code);

// For a room that has started over.
void tw_session_rejoin_all(tw_match *match);
