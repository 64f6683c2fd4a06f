// An inputs file: records that a person wrote, in any order of ticks (proto/recording.md).
#pragma once

#include "record/driver.h"

typedef struct {
    int64_t tick;
    size_t line;
    tw_record record;
} tw_input_line;

// By tick, then by line. Start from {0}.
typedef struct {
    tw_input_line *items;
    size_t count;
    size_t capacity;
} tw_inputs;

// The error names the file and the line.
bool tw_inputs_read(tw_inputs *inputs, const char *path, tw_step step, tw_error *error);
// Takes over the record.
void tw_inputs_add(tw_inputs *inputs, tw_input_line input);
void tw_inputs_free(tw_inputs *inputs);

// Makes a record of a parsed line that a person or a program wrote, and embeds the "file" that a
// `load` or a `reload` names, relative to `folder`. The record borrows `line`.
bool tw_inputs_make_record(json_t *line, const char *folder, tw_record *record, tw_error *error);

// What a host checks before a record reaches its room: that an input fits its schema, and that new
// sources compile. One that fails is neither run nor recorded.
bool tw_inputs_admit(tw_driver *driver, const tw_record *record, tw_error *error);
