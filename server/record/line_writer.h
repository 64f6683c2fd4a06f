// Writes a recording to a new file, gzipped if its name ends in ".gz". A host, whose recordings are
// also its write-ahead logs, has a writer of its own.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct tw_line_writer tw_line_writer;

tw_line_writer *tw_line_writer_open(const char *path, tw_error *error);

// Empties `lines`.
bool tw_line_writer_store(tw_line_writer *writer, tw_buffer *lines, tw_error *error);

// Hands what has been stored to the system.
bool tw_line_writer_flush(tw_line_writer *writer, tw_error *error);

// Frees the writer, whether or not the last of the file could be written.
bool tw_line_writer_close(tw_line_writer *writer, tw_error *error);

// Opens, stores and closes.
bool tw_write_recording(const char *path, tw_buffer *lines, tw_error *error);
