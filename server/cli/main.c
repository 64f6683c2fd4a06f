// Picks the command.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "record/version.h"

extern const tw_command tw_check_command;
extern const tw_command tw_diff_command;
extern const tw_command tw_explore_command;
extern const tw_command tw_match_command;
extern const tw_command tw_new_command;
extern const tw_command tw_replay_command;
extern const tw_command tw_run_command;
extern const tw_command tw_serve_command;
extern const tw_command tw_test_command;

static const tw_command *const commands[] = {
    &tw_new_command,  &tw_serve_command,   &tw_run_command,   &tw_replay_command, &tw_diff_command,
    &tw_test_command, &tw_explore_command, &tw_match_command, &tw_check_command,
};

static void print_usage(FILE *to) {
    fputs("usage: tickwork COMMAND [FLAG...]\n\n"
          "A deterministic simulation server for multiplayer games.\n\n",
          to);
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        fprintf(to, "  %-8s  %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n`tickwork COMMAND --help` lists a command's flags.\n", to);
}

static int run_command(const char *name, int count, char **words) {
    tw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return tw_command_main(commands[i], count, words);
        }
        tw_nearest_offer(&nearest, commands[i]->name);
    }
    tw_error error;
    tw_error_unknown(&error, "command", &nearest);
    return tw_report_error(&error, TW_EXIT_USAGE);
}

static int dispatch(int count, char **words) {
    if (count < 2) {
        print_usage(stderr);
        return TW_EXIT_USAGE;
    }
    const char *first = words[1];
    if (strcmp(first, "--version") == 0) {
        printf("tickwork %s (Lua %s)\n", tw_product_version(), tw_lua_version());
    } else if (strcmp(first, "help") == 0 && count > 2) {
        return run_command(words[2], 1, (char *[]){"--help"});
    } else if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 ||
               strcmp(first, "-h") == 0) {
        print_usage(stdout);
    } else {
        return run_command(first, count - 2, words + 2);
    }
    return TW_EXIT_FINE;
}

int main(int count, char **words) {
    int status = dispatch(count, words);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "tickwork: cannot write to standard output: %s\n", strerror(errno));
        return TW_EXIT_USAGE;
    }
    return status;
}
