#include "host/recovery.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "host/control.h"
#include "host/data_folder.h"
#include "host/fork.h"
#include "host/invitations.h"
#include "host/recall.h"
#include "record/replay.h"

enum { MOST_ATTEMPTS = 3 };

typedef struct tw_recovery tw_recovery;

// Does a little of one stage's work, and may choose the next stage. False: it cannot go on.
typedef bool stage(tw_match *match, tw_recovery *recovery, tw_error *error);

struct tw_recovery {
    stage *next; // NULL when it is done
    bool is_fork;
    bool is_hurried;
    bool has_seen_end;
    bool is_marked;        // the data folder says that it is being recovered
    bool blames_recording; // for the failure, and not the machine
    tw_replay *replay;
    tw_fork_copy *copy;
    size_t kept_bytes;
    int64_t last_tick; // to run on to
};

static stage open_replay, replay, copy_recording, take_over, run_on;

static void on_record(void *context, int64_t tick, const tw_record *record) {
    (void)tick;
    tw_match *match = context;
    tw_recall_record(match, record);
    match->recovery->has_seen_end = record->type == TW_RECORD_END;
    if (record->type != TW_RECORD_HOST) {
        return;
    }
    tw_invitations_recall(match, record);
    double scale = json_number_value(json_object_get(record->fields, "time_scale"));
    if (scale > 0) {
        match->pace.scale = scale;
        match->is_paused = json_is_true(json_object_get(record->fields, "paused"));
        match->step_to = json_integer_value(json_object_get(record->fields, "step_to"));
    }
    if (json_object_get(record->fields, "forked_from")) {
        tw_recall_forget_clients(match);
    }
}

static bool mark_attempt(tw_match *match, tw_recovery *recovery, tw_error *error) {
    recovery->is_marked = true;
    if (match->plan.attempts >= MOST_ATTEMPTS) {
        recovery->blames_recording = true;
        return tw_fail(error, "the server died %d times while it recovered this room",
                       match->plan.attempts);
    }
    tw_data_set_recovery_attempts(match->host->data, match->plan.code, match->plan.attempts + 1);
    return true;
}

static bool open_replay(tw_match *match, tw_recovery *recovery, tw_error *error) {
    if (!recovery->is_fork && !mark_attempt(match, recovery, error)) {
        return false;
    }
    char *path = tw_data_recording_path(match->host->data, match->plan.source, TW_RUNNING);
    tw_replay_config config = {.on_record = on_record, .context = match};
    recovery->replay = tw_replay_open(path, &config, error);
    free(path);
    if (!recovery->replay) {
        gzFile file = tw_data_read_recording(match->host->data, match->plan.source);
        recovery->blames_recording = file != NULL;
        gzclose(file);
        return false;
    }
    match->room = tw_driver_room(tw_replay_driver(recovery->replay));
    match->settings = tw_driver_settings(tw_replay_driver(recovery->replay));
    match->plan.options =
        json_deep_copy(json_object_get(tw_replay_header(recovery->replay), "options"));
    recovery->next = replay;
    return true;
}

// No client has seen further than a second past the last line, nor past where a pause began.
static int64_t furthest_seen(const tw_match *match) {
    int64_t tick = tw_room_tick(match->room) + tw_step_tick_at(match->settings->step, 1);
    tick = tick < tw_match_last_tick(match) ? tick : tw_match_last_tick(match);
    return match->is_paused && match->step_to < tick ? match->step_to : tick;
}

static bool plan_fork(tw_match *match, tw_recovery *recovery, tw_error *error) {
    int64_t tick = tw_room_tick(match->room);
    recovery->last_tick = match->plan.tick == TW_NEVER ? tick : match->plan.tick;
    if (tw_match_has_ended(match)) {
        return tw_fail(error, "the room ended on tick %" PRId64 ": give an earlier 'tick'", tick);
    }
    if (recovery->last_tick > tick &&
        (recovery->has_seen_end || recovery->last_tick > furthest_seen(match))) {
        return tw_fail(error, "the recording only reaches tick %" PRId64, tick);
    }
    recovery->blames_recording = false;
    recovery->copy =
        tw_fork_copy_begin(match->host->data, &match->plan, tw_replay_header(recovery->replay),
                           recovery->kept_bytes, error);
    recovery->next = copy_recording;
    return recovery->copy != NULL;
}

static bool replay(tw_match *match, tw_recovery *recovery, tw_error *error) {
    // A room that was closed from outside can be played on from its very last tick.
    tw_replay_status status =
        recovery->is_fork && recovery->has_seen_end
            ? TW_REPLAY_REACHED
            : tw_replay_next(recovery->replay, recovery->is_fork ? match->plan.tick : TW_NEVER,
                             error);
    if (status == TW_REPLAY_RAN) {
        tw_recall_outputs(match);
        return true;
    }
    recovery->blames_recording = true;
    if (status == TW_REPLAY_MISMATCH || status == TW_REPLAY_DAMAGED) {
        return false;
    }
    recovery->kept_bytes = tw_replay_played_bytes(recovery->replay);
    if (recovery->is_fork) {
        return plan_fork(match, recovery, error);
    }
    recovery->blames_recording = false;
    recovery->last_tick = furthest_seen(match);
    recovery->next = take_over;
    return true;
}

static bool copy_recording(tw_match *match, tw_recovery *recovery, tw_error *error) {
    (void)match;
    tw_fork_progress progress = tw_fork_copy_some(recovery->copy, error);
    recovery->kept_bytes = tw_fork_copy_length(recovery->copy, recovery->has_seen_end);
    recovery->next = progress == TW_FORK_DONE ? take_over : copy_recording;
    return progress != TW_FORK_FAILED;
}

static bool take_over(tw_match *match, tw_recovery *recovery, tw_error *error) {
    char *path = tw_data_recording_path(match->host->data, match->plan.code,
                                        recovery->is_fork ? TW_UNPUBLISHED : TW_RUNNING);
    tw_journal_config config = tw_match_journal_config(match);
    match->journal = tw_journal_reopen(path, recovery->kept_bytes, &config, error);
    free(path);
    if (!match->journal) {
        return false;
    }
    tw_match_set_driver(match, tw_replay_go_live(recovery->replay, match->plan.game));
    match->outputs_seen = SIZE_MAX; // they were dealt out when they were new
    recovery->replay = NULL;
    recovery->next = run_on;
    return true;
}

// The new recording gets its name only once it says that the old room's tokens are void.
static bool publish_fork(tw_match *match, tw_error *error) {
    const char *code = match->plan.code;
    match->is_paused = false;
    tw_recall_forget_clients(match);
    tw_match_note(match, json_pack("{ss}", "forked_from", match->plan.source));
    tw_match_note_pace(match);
    tw_match_store(match);
    if (match->disk == TW_JOURNAL_FAILING) {
        return tw_fail(error, "cannot write the recording: %s", tw_journal_failure(match->journal));
    }
    return tw_data_rename_recording(match->host->data, code, TW_UNPUBLISHED, code, TW_RUNNING) ||
           tw_fail(error, "cannot write the recording: %s", strerror(errno));
}

static bool run_on(tw_match *match, tw_recovery *recovery, tw_error *error) {
    if (tw_match_has_ended(match) || tw_room_tick(match->room) >= recovery->last_tick) {
        recovery->next = NULL;
        return !recovery->is_fork || publish_fork(match, error);
    }
    int64_t tick = tw_room_next_tick(match->room);
    tw_match_run_tick(match, tick < recovery->last_tick ? tick : recovery->last_tick);
    tw_recall_outputs(match);
    return true;
}

static void come_back(tw_match *match) {
    bool is_fork = match->recovery->is_fork;
    tw_recovery_free(match);
    tw_match_go_live(match);
    if (tw_match_has_ended(match)) {
        return;
    }
    tw_log_say(match->host->log, TW_LOG_INFO, is_fork ? "room_started" : "room_recovered",
               match->plan.code, "%s, on tick %" PRId64, match->settings->name, match->safe_tick);
    tw_match_note_pace(match);
    tw_recall_finish(match);
    if (!is_fork && match->plan.game && match->host->config.watch != TW_WATCH_OFF) {
        tw_control_reload_changes(match, match->plan.game);
    }
}

static void set_aside(tw_match *match, const char *cause) {
    tw_host *host = match->host;
    char *path = tw_data_set_aside(host->data, match->plan.code);
    host->metrics.set_aside_rooms++;
    tw_log_say(host->log, TW_LOG_ERROR, "room_set_aside", match->plan.code,
               "%s; the recording %s %s", cause,
               path ? "is set aside as" : "cannot be set aside:", path ? path : strerror(errno));
    free(path);
}

static void give_up(tw_match *match, const tw_error *error) {
    const tw_recovery *recovery = match->recovery;
    if (recovery->is_fork) {
        tw_data_remove_recording(match->host->data, match->plan.code, TW_UNPUBLISHED);
        tw_match_fail(match, recovery->blames_recording ? 422 : 503, error->message);
        return;
    }
    if (recovery->blames_recording) {
        set_aside(match, error->message);
    } else {
        tw_log_say(match->host->log, TW_LOG_ERROR, "room_failed", match->plan.code,
                   "%s; it is left for the next start", error->message);
    }
    tw_match_fail(match, recovery->blames_recording ? 404 : 503, "the room could not be recovered");
}

void tw_recovery_run_slice(tw_match *match) {
    tw_recovery *recovery = match->recovery;
    uint64_t began = uv_hrtime();
    tw_error error;
    while (recovery->next && uv_hrtime() - began < TW_SLICE_NS) {
        if (!recovery->next(match, recovery, &error)) {
            give_up(match, &error);
            return;
        }
    }
    if (!recovery->next) {
        come_back(match);
    }
}

void tw_recovery_begin(tw_match *match) {
    match->recovery = tw_alloc(sizeof *match->recovery);
    match->recovery->next = open_replay;
    match->recovery->is_fork = strcmp(match->plan.source, match->plan.code) != 0;
    match->phase = TW_MATCH_RECOVERING;
    match->host->metrics.recovering_rooms++;
    tw_worker_enqueue(match->worker, &match->worker->recovering, &match->turn_link);
}

bool tw_recovery_is_on_trial(const tw_match *match) {
    return match->plan.attempts > 0 && match->recovery->is_marked;
}

void tw_recovery_hurry(tw_match *match) {
    if (!match->recovery->is_hurried && !tw_recovery_is_on_trial(match)) {
        match->recovery->is_hurried = true;
        tw_worker_enqueue(match->worker, &match->worker->awaited, &match->turn_link);
    }
}

void tw_recovery_free(tw_match *match) {
    tw_recovery *recovery = match->recovery;
    if (!recovery) {
        return;
    }
    if (recovery->is_marked) {
        tw_data_set_recovery_attempts(match->host->data, match->plan.code, 0);
    }
    tw_replay_free(recovery->replay);
    tw_fork_copy_free(recovery->copy);
    match->host->metrics.recovering_rooms--;
    match->recovery = NULL;
    free(recovery);
}
