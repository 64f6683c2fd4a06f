// The command table: the one list that the checker, the emitter and the reference page read.
// To add a command, add its row, and a function of that name to its area's module in runtime/.
#pragma once

#include "base/buffer.h"
#include "basic/syntax.h"

enum {
    COMMAND_PURE = 1 << 0, // its result depends on its arguments alone
    COMMAND_ENDS_FRAME = 1 << 1,
    COMMAND_SLEEPS = 1 << 2,
    COMMAND_SHOWS = 1 << 3,   // it turns its value into text, in which a comparison is 1 or 0
    COMMAND_IGNORED = 1 << 4, // it does nothing on a server
    COMMAND_ON_RECORDS = 1 << 5,
    COMMAND_ORDERS = 1 << 6,     // it puts elements in order
    COMMAND_KEEPS_KIND = 1 << 7, // given integers of unchecked type, it gives an integer
};

// Rows that share a name are adjacent; the first that fits the arguments best is taken.
// A name that starts with a dot is a method of arrays; it is also given the array's type.
struct tw_basic_command {
    const char *name;
    // Such as "id, x# [, name$]". Besides # and $, a name may end in ? (any value), @ (a task
    // handle), * (an element of the array) or = (an element, or the first field of one).
    const char *parameters;
    tw_type_kind result;
    unsigned flags;
    const char *help;
    const char *function; // in the run-time library; NULL: its own name
};

typedef struct {
    const char *title;
    const char *introduction;
    const char *module;               // NULL: the core, which is always loaded
    const tw_basic_command *commands; // ends with a row whose name is NULL
} tw_basic_area;

// Ends with NULL.
extern const tw_basic_area *const tw_basic_areas[];

extern const tw_basic_area tw_basic_output_area, tw_basic_time_area, tw_basic_task_area,
    tw_basic_math_area, tw_basic_string_area, tw_basic_array_area, tw_basic_json_area,
    tw_basic_sprite_area, tw_basic_text_area, tw_basic_screen_area, tw_basic_sound_area,
    tw_basic_ignored_area, tw_basic_input_area, tw_basic_room_area, tw_basic_bot_area,
    tw_basic_worker_area;

typedef struct tw_basic_hook {
    const char *name;
    const char *parameters;
    const char *help;
} tw_basic_hook;

// Ends with a row whose name is NULL.
extern const tw_basic_hook tw_basic_hooks[];

enum { MAX_COMMAND_PARAMETERS = 12 };

typedef struct {
    int count;
    int required;
    char marks[MAX_COMMAND_PARAMETERS]; // each name's suffix, or 0 for an integer
} tw_basic_signature;

tw_basic_signature tw_basic_read_signature(const char *parameters);

// Appends `Name(parameters)` as a program would write it.
void tw_basic_write_usage(tw_buffer *out, const char *name, const char *parameters);
