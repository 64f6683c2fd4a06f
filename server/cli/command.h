// A command of the tickwork program. Its table of flags drives parsing, --help, the man page and
// the shells' completions.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    TW_EXIT_FINE = 0,
    TW_EXIT_FAILED = 1, // a fault, a failed test or a mismatch
    TW_EXIT_USAGE = 2,  // wrong usage, or a game or file that cannot be loaded
};

typedef enum {
    TW_FLAG_SWITCH,  // bool
    TW_FLAG_TEXT,    // const char *
    TW_FLAG_CHOICE,  // const char *: given alone it is "", and a value needs "=" (--watch=restart)
    TW_FLAG_LIST,    // tw_words: may be repeated; its variable is split at commas
    TW_FLAG_INTEGER, // int64_t, from `minimum` to `maximum`
    TW_FLAG_NUMBER,  // double, likewise
} tw_flag_kind;

typedef struct {
    const char *name; // without the dashes
    tw_flag_kind kind;
    bool is_optional;     // a number with no default, which is -1 when it is not given
    bool is_output;       // names a file that the command replaces
    size_t offset;        // of its field in the command's options
    const char *value;    // what --help calls the value
    const char *help;     // words in `backquotes` are the values that a shell offers
    const char *fallback; // the default, as it would be typed; NULL leaves the field zero
    int64_t minimum;
    int64_t maximum;
} tw_flag;

// The first three fields of a flag, for a file whose options are `struct options`.
#define TW_FLAG(flag_name, flag_kind, field)                                                       \
    .name = (flag_name), .kind = TW_FLAG_##flag_kind, .offset = offsetof(struct options, field)

typedef struct {
    const char **items;
    size_t count;
} tw_words;

typedef struct {
    const char *name;
    const char *operands; // for --help, such as "GAME..."
    const char *summary;
    size_t least_operands;
    size_t most_operands;
    const tw_flag *flags;
    size_t flag_count;
    bool reads_environment; // --max-rooms is also TICKWORK_MAX_ROOMS
    size_t options_size;
    int (*run)(const void *options, tw_words operands);
} tw_command;

// Whether the word after the flag is its value, when it has none after an "=".
bool tw_flag_takes_next_word(const tw_flag *flag);

// Whether its value is the path of a file or a game.
bool tw_flag_takes_file(const tw_flag *flag);

// TICKWORK_MAX_ROOMS for --max-rooms. The caller frees it.
char *tw_flag_variable(const tw_flag *flag);

// Parses the words after the command's name, runs it, and returns the exit status.
int tw_command_main(const tw_command *command, int count, char **words);

// Prints the error on standard error, and returns `status`.
int tw_report_error(const tw_error *error, int status);
