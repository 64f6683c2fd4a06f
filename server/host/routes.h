// The HTTP side of the front. routes.c has the table of routes; the files named below have their
// handlers. A handler answers its exchange exactly once, at once or later.
#pragma once

#include <jansson.h>

#include "host/call.h"
#include "host/daemon.h"

typedef struct {
    tw_host *host;
    tw_exchange *exchange;
    bool is_admin;
    char *parts[2];                                  // what the pattern's wildcards stood for
    json_t *body;                                    // of a POST; an object
    void (*perform)(tw_match *match, tw_call *call); // from the route's row
} tw_request;

// A tw_http_config's on_request, with the host as its context.
void tw_routes_dispatch(void *context, tw_exchange *exchange);

void tw_answer_json(tw_exchange *exchange, const tw_buffer *json);

// Takes over the reference to `value`.
void tw_answer_value(tw_exchange *exchange, json_t *value);
void tw_answer_error(tw_exchange *exchange, int status, const char *text);

// pages.c
void tw_get_socket(const tw_request *request);
void tw_get_health(const tw_request *request);
void tw_get_readiness(const tw_request *request);
void tw_get_metrics(const tw_request *request);
void tw_get_games(const tw_request *request);
void tw_get_vacancy(const tw_request *request);
void tw_post_drain(const tw_request *request);

// viewer.c
void tw_get_viewer(const tw_request *request);

// assets.c
void tw_get_asset(const tw_request *request);

// room_routes.c
void tw_get_rooms(const tw_request *request);
void tw_post_room(const tw_request *request);
void tw_call_room(const tw_request *request);
void tw_post_reload(const tw_request *request);

// history_routes.c
void tw_get_results(const tw_request *request);
void tw_get_recordings(const tw_request *request);
void tw_get_recording(const tw_request *request);
