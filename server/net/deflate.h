// permessage-deflate (RFC 7692), with no context kept from one message to the next. So a socket
// costs no memory for it, and one codec serves all the sockets of a thread.
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

#define TW_DEFLATE_ANSWER                                                                          \
    "permessage-deflate; server_no_context_takeover; client_no_context_takeover"

typedef struct tw_deflate tw_deflate;

// Whether TW_DEFLATE_ANSWER fits one of the offers in a Sec-WebSocket-Extensions header, or NULL.
bool tw_deflate_is_offered(const char *offers);

tw_deflate *tw_deflate_new(void);
void tw_deflate_free(tw_deflate *codec);

// The same text frames (net/frame.h), with the longer ones compressed. Valid until the next call.
const tw_buffer *tw_deflate_frames(tw_deflate *codec, const tw_buffer *frames);

// A compressed message's text, valid until the next call; NULL if it is damaged. It is cut short
// somewhere past `limit` bytes.
const tw_buffer *tw_inflate_message(tw_deflate *codec, const char *bytes, size_t length,
                                    size_t limit);
