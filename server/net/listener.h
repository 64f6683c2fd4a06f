// A listening TCP socket that hands each connection over as a stream.
#pragma once

#include "base/error.h"
#include "net/stream.h"

typedef struct tw_listener tw_listener;

typedef struct {
    const char *host;    // a name or an address
    int port;            // 0: any
    int64_t max_streams; // while this many are open, new connections wait in the system's backlog
    void (*on_stream)(void *context, tw_stream *stream);
    void (*on_trouble)(void *context, const char *message); // connections have to wait
    void *context;
} tw_listener_config;

tw_listener *tw_listener_open(tw_net *net, const tw_listener_config *config, tw_error *error);
int tw_listener_port(const tw_listener *listener);
void tw_listener_close(tw_listener *listener);
