// tickwork check
#include <stdio.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "record/driver.h"
#include "state/json_writer.h"

struct options {
    bool json;
};

static const tw_flag flags[] = {
    {TW_FLAG("json", SWITCH, json), .help = "print the verdict as JSON"},
};

static void print_verdict(const char *path, const char *problem) {
    tw_buffer line = {0};
    tw_buffer_add_text(&line, "{\"type\":\"check\",\"game\":");
    tw_json_write_text(&line, path);
    tw_buffer_printf(&line, ",\"ok\":%s,\"error\":", problem ? "false" : "true");
    tw_json_write_text(&line, problem);
    printf("%s}\n", tw_buffer_text(&line));
    tw_buffer_free(&line);
}

static int check(const void *given, tw_words operands) {
    const struct options *options = given;
    int status = TW_EXIT_FINE;
    for (size_t i = 0; i < operands.count; i++) {
        tw_error error;
        tw_game *game = tw_game_open(operands.items[i], NULL, &error);
        bool is_sound = game && tw_check_game(game, &error);
        if (!is_sound) {
            status = tw_report_error(&error, TW_EXIT_USAGE);
        }
        if (options->json) {
            print_verdict(operands.items[i], is_sound ? NULL : error.message);
        } else if (is_sound) {
            printf("%s: ok\n", operands.items[i]);
        }
        tw_game_release(game);
    }
    return status;
}

const tw_command tw_check_command = {
    .name = "check",
    .operands = "GAME...",
    .summary = "Compile a game and validate its settings, without running it",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = flags,
    .flag_count = TW_COUNT(flags),
    .options_size = sizeof(struct options),
    .run = check,
};
