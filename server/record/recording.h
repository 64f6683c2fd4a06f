// Reads a recording: its header, and then its lines one tick at a time.
#pragma once

#include "base/buffer.h"
#include "base/step.h"
#include "room/record.h"

typedef struct tw_recording tw_recording;

// All the lines of one tick.
typedef struct {
    int64_t tick; // TW_NEVER when the file has no more
    tw_records records;
    size_t *lines; // the line number of each record
    size_t line_capacity;
    size_t end_offset; // in the file's uncompressed bytes
    bool lacks_newline;
} tw_tick_lines;

// Reads `text` unless that is NULL; the path is then only a name. Refuses a newer format, and other
// rules, by name.
tw_recording *tw_recording_open(const char *path, const tw_buffer *text, tw_error *error);
void tw_recording_close(tw_recording *recording);

// Borrowed. Its "settings", "options" and "files" are objects, and its "seed" is a string.
json_t *tw_recording_header(const tw_recording *recording);

// Sets up `group` to stand for the header, as tick -1.
void tw_recording_start(const tw_recording *recording, tw_tick_lines *group);

// Replaces `group` with the next tick's lines. A torn last line is passed over. The error names the
// file and the line.
bool tw_recording_read(tw_recording *recording, int64_t last_tick, tw_tick_lines *group,
                       tw_error *error);
void tw_tick_lines_free(tw_tick_lines *group);
