// Builds outgoing WebSocket text frames in place, so that several go out in one write.
//
//     size_t start = tw_frame_begin(&out);
//     ... append the text to `out` ...
//     tw_frame_end(&out, start);
#pragma once

#include "base/buffer.h"

size_t tw_frame_begin(tw_buffer *out);
void tw_frame_end(tw_buffer *out, size_t start);
void tw_frame_end_compressed(tw_buffer *out, size_t start);

// The text of the frame at `*at` among frames that were built here. Moves `*at` past it.
const char *tw_frame_next(const tw_buffer *frames, size_t *at, size_t *length);
