// tickwork diff
#include "tools/diff.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/printer.h"
#include "state/json_writer.h"

enum { MOST_SHOWN = 20, LONGEST_VALUE = 200 };

struct options {
    const char *scripts;
    bool json;
};

static const tw_flag flags[] = {
    {TW_FLAG("scripts", TEXT, scripts), .value = "GAME",
     .help = "compare FILE with its own records played on this game's sources"},
    {TW_FLAG("json", SWITCH, json), .help = "print the differences as JSON"},
};

static void add_value(tw_buffer *line, const json_t *value) {
    tw_buffer text = {0};
    tw_json_write_value(&text, value);
    if (!value) {
        tw_buffer_add_text(line, "(nothing)");
    } else {
        tw_text_escape(line, text.data, text.length < LONGEST_VALUE ? text.length : LONGEST_VALUE);
        tw_buffer_add_text(line, text.length > LONGEST_VALUE ? "..." : "");
    }
    tw_buffer_free(&text);
}

static void add_differences(tw_buffer *text, const tw_difference *found) {
    size_t count = json_array_size(found->differences);
    tw_buffer_printf(text, "%s tick %" PRId64,
                     count > 0 ? "the runs first differ at" : "the runs are the same up to",
                     found->tick);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const json_t *difference = json_array_get(found->differences, i);
        const json_t *path = json_object_get(difference, "path");
        tw_buffer_add_text(text, "\n  ");
        tw_text_escape(text, json_string_value(path), json_string_length(path));
        tw_buffer_add_text(text, ": ");
        add_value(text, json_object_get(difference, "a"));
        tw_buffer_add_text(text, " -> ");
        add_value(text, json_object_get(difference, "b"));
    }
    if (count > MOST_SHOWN) {
        tw_buffer_printf(text, "\n  and %zu more, which --json lists", count - MOST_SHOWN);
    }
}

static int report(const tw_difference *found, bool as_json) {
    bool differs = json_array_size(found->differences) > 0;
    tw_buffer text = {0};
    if (as_json) {
        tw_buffer_printf(&text,
                         "{\"type\":\"diff\",\"same\":%s,\"tick\":%" PRId64 ",\"differences\":",
                         differs ? "false" : "true", found->tick);
        tw_json_write_value(&text, found->differences);
        tw_buffer_add_char(&text, '}');
    } else {
        add_differences(&text, found);
    }
    tw_print_line(&text, differs || as_json ? stdout : stderr);
    return differs ? TW_EXIT_FAILED : TW_EXIT_FINE;
}

static int diff(const void *given, tw_words operands) {
    const struct options *options = given;
    tw_error error;
    if (operands.count == 1 && !options->scripts) {
        tw_error_set(&error, "diff needs two recordings, or one and --scripts GAME");
        return tw_report_error(&error, TW_EXIT_USAGE);
    }
    tw_replay_config config = {.ignores_hashes = true};
    tw_replay *a = tw_replay_open(operands.items[0], &config, &error);
    config.other_game = options->scripts;
    tw_replay *b = a ? tw_replay_open(operands.items[operands.count - 1], &config, &error) : NULL;
    tw_difference found = {0};
    int status = b && tw_diff(a, b, &found, &error) ? report(&found, options->json)
                                                    : tw_report_error(&error, TW_EXIT_USAGE);
    json_decref(found.differences);
    tw_replay_free(a);
    tw_replay_free(b);
    return status;
}

const tw_command tw_diff_command = {
    .name = "diff",
    .operands = "FILE [FILE]",
    .summary = "Find the first tick at which two runs differ",
    .least_operands = 1,
    .most_operands = 2,
    .flags = flags,
    .flag_count = TW_COUNT(flags),
    .options_size = sizeof(struct options),
    .run = diff,
};
