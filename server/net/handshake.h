// The opening handshake of a WebSocket (RFC 6455, section 4.2).
#pragma once

#include "net/http.h"
#include "net/websocket.h"

// Answers the exchange either way. NULL if the request is not a valid handshake; else the caller
// sets the handlers before it returns to the loop.
tw_websocket *tw_accept_websocket(tw_exchange *exchange, const tw_websocket_limits *limits);
