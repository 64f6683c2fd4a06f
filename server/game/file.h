// Reading a whole file.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Appends a regular file of at most 16 MB. The error starts with the path.
bool tw_read_file(const char *path, tw_buffer *out, tw_error *error);
