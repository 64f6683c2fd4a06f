// tickwork run
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/printer.h"
#include "record/inputs.h"
#include "record/line_writer.h"

enum { DEFAULT_SECONDS = 3600 };

struct options {
    int64_t ticks;
    double seconds;
    const char *seed;
    const char *tick;
    const char *options;
    const char *inputs;
    tw_words bots;
    const char *record;
    bool json;
};

static const tw_flag flags[] = {
    {TW_FLAG("ticks", INTEGER, ticks), .value = "N", .help = "end after tick N",
     .maximum = INT64_MAX, .is_optional = true},
    {TW_FLAG("for", NUMBER, seconds), .value = "SECONDS",
     .help = "end after this much game time; with neither limit, an hour", .maximum = INT64_MAX,
     .is_optional = true},
    {TW_FLAG("seed", TEXT, seed), .value = "N", .help = "the room's seed: any text",
     .fallback = "1"},
    {TW_FLAG("tick", TEXT, tick), .value = "STEP",
     .help = "the step, such as 60hz or 16ms, instead of the game's"},
    {TW_FLAG("options", TEXT, options), .value = "JSON", .help = "room.options, as an object"},
    {TW_FLAG("inputs", TEXT, inputs), .value = "FILE", .help = "records to feed the room"},
    {TW_FLAG("bot", LIST, bots), .value = "NAME", .help = "seat this bot in tick 1; repeatable"},
    {TW_FLAG("record", TEXT, record), .value = "FILE",
     .help = "write the recording, gzipped if FILE ends in .gz"},
    {TW_FLAG("json", SWITCH, json), .help = "print one JSON object a line"},
};

typedef struct {
    const struct options *options;
    tw_driver_config config;
    tw_driver *driver;
    tw_line_writer *writer;
    tw_inputs inputs;
    size_t next_input;
    tw_records records; // of the tick that is under way
    size_t *lines;      // where each stands in the inputs file; 0 for a --bot
} headless_run;

static bool read_options(headless_run *run, tw_error *error) {
    const struct options *options = run->options;
    tw_step unused;
    if (options->tick && !tw_step_parse(options->tick, &unused, error)) {
        tw_error_prefix(error, "--tick ");
        return false;
    }
    if (!tw_utf8_is_valid(options->seed, strlen(options->seed))) {
        return tw_fail(error, "--seed must be UTF-8 text");
    }
    if (!options->options) {
        return true;
    }
    json_error_t problem;
    run->config.options = json_loads(options->options, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    return json_is_object(run->config.options) ||
           tw_fail(error, "--options must be a JSON object%s%s", run->config.options ? "" : ": ",
                   run->config.options ? "" : problem.text);
}

static bool prepare(headless_run *run, const char *path, tw_error *error) {
    const struct options *options = run->options;
    if (!read_options(run, error)) {
        return false;
    }
    tw_game *game = run->config.game = tw_game_open(path, options->tick, error);
    if (!game || !tw_check_bots(game, error)) {
        return false;
    }
    for (size_t i = 0; i < options->bots.count; i++) {
        if (!tw_settings_check_bot(tw_game_settings(game), options->bots.items[i], error)) {
            return false;
        }
    }
    if (options->inputs &&
        !tw_inputs_read(&run->inputs, options->inputs, tw_game_settings(game)->step, error)) {
        return false;
    }
    run->lines = tw_alloc((options->bots.count + run->inputs.count) * sizeof(size_t));
    // The file is made last, so that a mistake does not cost an older recording of that name.
    run->driver = tw_driver_start(&run->config, error);
    if (run->driver && options->record) {
        run->writer = tw_line_writer_open(options->record, error);
        return run->writer != NULL;
    }
    return run->driver != NULL;
}

static int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t last_tick(const struct options *options, tw_step step) {
    if (options->ticks < 0 && options->seconds < 0) {
        return tw_step_tick_at(step, DEFAULT_SECONDS);
    }
    int64_t last = tw_step_last_tick(step);
    return earlier(options->ticks < 0 ? last : options->ticks,
                   options->seconds < 0 ? last : tw_step_tick_at(step, options->seconds));
}

static int64_t next_tick(const headless_run *run) {
    const tw_room *room = tw_driver_room(run->driver);
    if (tw_room_tick(room) == 0 && run->options->bots.count > 0) {
        return 1;
    }
    bool has_input = run->next_input < run->inputs.count;
    return earlier(tw_room_next_tick(room),
                   has_input ? run->inputs.items[run->next_input].tick : TW_NEVER);
}

static void warn_refused(const headless_run *run, size_t line, const char *why) {
    if (line > 0) {
        tw_print_warning("%s:%zu: refused: %s", run->options->inputs, line, why);
    } else {
        tw_print_warning("--bot refused: %s", why);
    }
}

static void gather_records(headless_run *run, int64_t tick) {
    tw_records_clear(&run->records);
    for (size_t i = 0; tick == 1 && i < run->options->bots.count; i++) {
        tw_records_add(&run->records, TW_RECORD_BOT,
                       json_pack("{s:s}", "name", run->options->bots.items[i]));
    }
    for (; run->next_input < run->inputs.count; run->next_input++) {
        const tw_input_line *input = &run->inputs.items[run->next_input];
        tw_error error;
        if (input->tick != tick) {
            break;
        }
        if (tw_inputs_admit(run->driver, &input->record, &error)) {
            run->lines[run->records.count] = input->line;
            tw_records_add(&run->records, input->record.type, json_incref(input->record.fields));
        } else {
            warn_refused(run, input->line, error.message);
        }
    }
}

static bool report(headless_run *run, tw_error *error) {
    if (run->writer && !tw_line_writer_store(run->writer, tw_driver_lines(run->driver), error)) {
        return false;
    }
    tw_print_outputs(run->driver, run->options->json);
    size_t count;
    const tw_output *outputs = tw_room_outputs(tw_driver_room(run->driver), &count);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].kind == TW_OUTPUT_REFUSED) {
            warn_refused(run, run->lines[outputs[i].record], outputs[i].text);
        }
    }
    return true;
}

static bool play(headless_run *run, tw_error *error) {
    const tw_room *room = tw_driver_room(run->driver);
    int64_t last = last_tick(run->options, tw_driver_settings(run->driver)->step);
    while (report(run, error)) {
        int64_t next = next_tick(run);
        if (tw_room_end_reason(room) != TW_END_NONE) {
            return true;
        }
        if (tw_room_tick(room) == last || next == TW_NEVER) {
            tw_driver_close(run->driver, tw_room_tick(room) == last ? TW_END_LIMIT : TW_END_IDLE);
        } else {
            gather_records(run, earlier(next, last));
            tw_driver_step(run->driver, earlier(next, last), &run->records);
        }
    }
    return false;
}

static int finish(headless_run *run) {
    tw_end_reason reason = tw_room_end_reason(tw_driver_room(run->driver));
    if (reason == TW_END_LIMIT && run->options->ticks < 0 && run->options->seconds < 0) {
        tw_print_warning("stopped after an hour of game time; --for or --ticks sets another limit");
    }
    return tw_print_end(run->driver, reason, run->options->json);
}

static int run_game(const void *given, tw_words operands) {
    const struct options *options = given;
    headless_run run = {.options = options,
                        .config = {.seed = options->seed, .records = options->record != NULL}};
    tw_error error;
    tw_error closing_error;
    bool played = prepare(&run, operands.items[0], &error) && play(&run, &error);
    bool stored = !run.writer || tw_line_writer_close(run.writer, &closing_error);
    int status = played && stored
                     ? finish(&run)
                     : tw_report_error(played ? &closing_error : &error, TW_EXIT_USAGE);
    tw_driver_free(run.driver);
    tw_game_release(run.config.game);
    json_decref(run.config.options);
    tw_inputs_free(&run.inputs);
    tw_records_free(&run.records);
    free(run.lines);
    return status;
}

const tw_command tw_run_command = {
    .name = "run",
    .operands = "GAME",
    .summary = "Run one room, headless, at full speed",
    .least_operands = 1,
    .most_operands = 1,
    .flags = flags,
    .flag_count = TW_COUNT(flags),
    .options_size = sizeof(struct options),
    .run = run_game,
};
