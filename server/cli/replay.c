// tickwork replay
#include "record/replay.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/printer.h"

struct options {
    int64_t to;
    const char *scripts;
    bool invariants;
    bool json;
};

static const tw_flag flags[] = {
    {TW_FLAG("to", INTEGER, to), .value = "TICK", .help = "stop after this tick",
     .maximum = INT64_MAX, .is_optional = true},
    {TW_FLAG("scripts", TEXT, scripts), .value = "GAME",
     .help = "play the same records on this game's sources, and check no hash"},
    {TW_FLAG("invariants", SWITCH, invariants), .help = "stop at the first broken invariant"},
    {TW_FLAG("json", SWITCH, json), .help = "print one JSON object a line"},
};

// Where the recording has no end, the state is shown as it stands: no `stop` handler runs.
static int stop_short(tw_driver *driver, tw_end_reason reason, bool as_json) {
    tw_room *room = tw_driver_room(driver);
    if (tw_room_end_reason(room) == TW_END_NONE) {
        tw_driver_close(driver, TW_END_UNFINISHED);
        tw_print_outputs(driver, as_json);
    }
    bool was_aborted = tw_end_is_abort(tw_room_end_reason(room));
    return tw_print_end(driver, was_aborted ? tw_room_end_reason(room) : reason, as_json);
}

static int play(tw_replay *replay, const struct options *options) {
    tw_driver *driver = tw_replay_driver(replay);
    int64_t last_tick = options->to < 0 ? TW_NEVER : options->to;
    tw_error error;
    tw_replay_status status;
    while ((status = tw_replay_next(replay, last_tick, &error)) == TW_REPLAY_RAN) {
        bool holds = !options->invariants || tw_driver_check_invariants(driver, &error);
        tw_print_outputs(driver, options->json);
        if (!holds) {
            tw_error_prefix(&error, "tick %" PRId64 ": ", tw_room_tick(tw_driver_room(driver)));
            return tw_report_error(&error, TW_EXIT_FAILED);
        }
    }
    if (status == TW_REPLAY_MISMATCH || status == TW_REPLAY_DAMAGED) {
        return tw_report_error(&error,
                               status == TW_REPLAY_DAMAGED ? TW_EXIT_USAGE : TW_EXIT_FAILED);
    }
    int64_t tick = tw_room_tick(tw_driver_room(driver));
    if (options->to > tick) {
        tw_print_warning("the recording stops at tick %" PRId64, tick);
    }
    if (status == TW_REPLAY_ENDED) {
        return tw_print_end(driver, tw_room_end_reason(tw_driver_room(driver)), options->json);
    }
    return stop_short(driver, tick == last_tick ? TW_END_LIMIT : TW_END_UNFINISHED, options->json);
}

static int replay(const void *given, tw_words operands) {
    const struct options *options = given;
    tw_error error;
    tw_replay *opened = tw_replay_open(operands.items[0],
                                       &(tw_replay_config){.other_game = options->scripts}, &error);
    if (!opened) {
        return tw_report_error(&error, TW_EXIT_USAGE);
    }
    int status = play(opened, options);
    tw_replay_free(opened);
    return status;
}

const tw_command tw_replay_command = {
    .name = "replay",
    .operands = "FILE",
    .summary = "Play a recording, check every hash, and print what the room printed",
    .least_operands = 1,
    .most_operands = 1,
    .flags = flags,
    .flag_count = TW_COUNT(flags),
    .options_size = sizeof(struct options),
    .run = replay,
};
