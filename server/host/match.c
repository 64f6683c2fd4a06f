// A match's life: its start, its end, and its dealings with the front.
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "host/audience.h"
#include "host/call.h"
#include "host/data_folder.h"
#include "host/directory.h"
#include "host/match_state.h"
#include "host/recovery.h"
#include "host/results.h"
#include "host/seating.h"
#include "host/session.h"
#include "state/json_writer.h"

static void on_journal_change(void *match) {
    tw_match_wake(match);
}

tw_journal_config tw_match_journal_config(tw_match *match) {
    return (tw_journal_config){.loop = &match->worker->loop,
                               .syncs_always = match->host->config.syncs_always,
                               .on_change = on_journal_change,
                               .context = match};
}

void tw_match_set_driver(tw_match *match, tw_driver *driver) {
    match->driver = driver;
    match->room = tw_driver_room(driver);
    match->settings = tw_driver_settings(driver);
    match->pace.step = match->settings->step;
    match->pace.max_catch_up = match->settings->max_catch_up;
    match->outputs_seen = 0;
}

void tw_match_go_live(tw_match *match) {
    match->phase = TW_MATCH_LIVE;
    match->has_new_occupancy = true;
    match->needs_sync = true;
    match->step_to = 0;
    match->safe_tick = tw_room_tick(match->room);
    tw_pace_restart(&match->pace, match->safe_tick, tw_next_beat(uv_hrtime()));
    tw_list_remove(&match->turn_link);
    tw_match_wake(match);
}

static void release_room(tw_match *match) {
    if (match->disk == TW_JOURNAL_FAILING) {
        match->host->metrics.unwritable_rooms--;
    }
    match->disk = TW_JOURNAL_SAFE;
    tw_journal_close(match->journal);
    match->journal = NULL;
    tw_driver_free(match->driver);
    match->driver = NULL;
    match->room = NULL;
    tw_records_free(&match->queue);
    tw_records_free(&match->batch);
    tw_buffer_free(&match->start_log);
}

static bool start_recording(tw_match *match, tw_error *error) {
    char *path = tw_data_recording_path(match->host->data, match->plan.code, TW_RUNNING);
    tw_journal_config config = tw_match_journal_config(match);
    match->journal = tw_journal_create(path, &config, error);
    bool is_started = match->journal != NULL;
    if (is_started && !tw_match_store(match) && match->disk == TW_JOURNAL_FAILING) {
        is_started =
            tw_fail(error, "cannot write %s: %s", path, tw_journal_failure(match->journal));
        tw_data_remove_recording(match->host->data, match->plan.code, TW_RUNNING);
    }
    free(path);
    return is_started;
}

static void start_room(tw_match *match) {
    char *random_seed = tw_secret_new();
    tw_driver_config config = {.game = match->plan.game,
                               .seed = match->plan.seed ? match->plan.seed : random_seed,
                               .options = match->plan.options,
                               .host = match->plan.header,
                               .records = true};
    tw_error error;
    tw_driver *driver = tw_driver_start(&config, &error);
    free(random_seed);
    if (driver) {
        tw_match_set_driver(match, driver);
        match->pace.scale = 1;
        tw_match_go_live(match);
        tw_match_note_outputs(match);
    }
    if (driver && start_recording(match, &error)) {
        tw_log_say(match->host->log, TW_LOG_INFO, "room_started", match->plan.code, "%s",
                   match->settings->name);
    } else {
        tw_log_say(match->host->log, TW_LOG_ERROR, "room_failed", match->plan.code, "%s",
                   error.message);
        tw_match_fail(match, 503, "the room could not be started; the server's log says why");
    }
}

static void on_launch(void *context) {
    tw_match *match = context;
    tw_list_append(&match->worker->matches, &match->link);
    tw_alarm_init(&match->alarm, &match->worker->alarms);
    if (match->plan.source[0]) {
        tw_recovery_begin(match);
    } else {
        start_room(match);
    }
}

tw_match *tw_match_launch(tw_worker *worker, const tw_match_plan *plan) {
    tw_match *match = tw_alloc(sizeof *match);
    match->host = worker->host;
    match->worker = worker;
    match->plan = *plan;
    match->pace.scale = 1;
    match->next_expiry = TW_NO_TIME;
    match->empty_until = TW_NO_TIME;
    match->roster = json_object();
    match->invitations = json_object();
    tw_link *lists[] = {&match->turn_link, &match->seats, &match->arrivals,
                        &match->clients,   &match->calls, &match->answers};
    for (size_t i = 0; i < TW_COUNT(lists); i++) {
        tw_list_init(lists[i]);
    }
    tw_mailbox_post(&worker->mailbox, on_launch, match);
    return match;
}

void tw_match_send_client(tw_match *match, tw_client *client) {
    client->match = match;
    tw_mailbox_post(&match->worker->mailbox, tw_session_begin, client);
}

bool tw_match_has_report(const tw_match *match) {
    return match->has_new_occupancy || match->was_locked != tw_room_is_locked(match->room) ||
           match->reported_players != tw_room_player_count(match->room);
}

void tw_match_report(tw_match *match) {
    if (match->phase != TW_MATCH_LIVE || !tw_match_has_report(match)) {
        return;
    }
    match->has_new_occupancy = false;
    match->was_locked = tw_room_is_locked(match->room);
    match->reported_players = tw_room_player_count(match->room);
    tw_occupancy occupancy = {.players = (int)match->reported_players,
                              .spectators = tw_session_count_spectators(match),
                              .max_players = match->settings->max_players,
                              .max_spectators = match->settings->max_spectators,
                              .is_locked = match->was_locked,
                              .is_unavailable = match->disk == TW_JOURNAL_FAILING,
                              .arrivals = {match->arrival_counts[0], match->arrival_counts[1]},
                              .player_ids = json_object()};
    TW_LIST_EACH (link, &match->seats) {
        const tw_seat *seat = TW_ITEM(link, tw_seat, link);
        occupancy.players += !seat->is_granted;
        json_object_set_new(occupancy.player_ids, seat->id, json_true());
    }
    tw_directory_report(match->host, match->plan.code, occupancy);
}

static void report_result(tw_match *match, const char *code) {
    for (size_t i = 0; i < tw_room_player_count(match->room); i++) {
        json_object_set_new(match->roster, tw_room_player(match->room, i).id, json_true());
    }
    tw_buffer members = {0};
    tw_buffer_add_text(&members, ",\"game\":");
    tw_json_write_text(&members, match->settings->name);
    tw_buffer_printf(&members, ",\"ended\":%" PRId64 ",\"tick\":%" PRId64 ",\"players\":[",
                     (int64_t)time(NULL), tw_room_tick(match->room));
    const char *separator = "";
    const char *id;
    json_t *value;
    json_object_foreach (match->roster, id, value) {
        tw_buffer_add_text(&members, separator);
        tw_json_write_text(&members, id);
        separator = ",";
    }
    tw_buffer_add_char(&members, ']');
    tw_audience_write_ending(match, &members);
    // Written here, so that it is there before anyone hears of the end. If not, the front tries on.
    tw_error error;
    bool is_added = tw_results_add(match->host->results, code, tw_buffer_text(&members), &error);
    tw_directory_report_result(match->host, code, is_added ? NULL : members.data);
    tw_buffer_free(&members);

    tw_end_reason reason = tw_room_end_reason(match->room);
    match->host->metrics.ended_rooms++;
    tw_log_say(match->host->log, tw_end_is_abort(reason) ? TW_LOG_ERROR : TW_LOG_INFO, "room_ended",
               code, "%s", tw_end_reason_name(reason));
}

static void leave_directory(tw_match *match, int status, const char *text) {
    match->phase = TW_MATCH_GONE;
    match->failure_status = status;
    match->failure = tw_copy_text(text);
    tw_directory_report_gone(match->host, match->plan.code);
    tw_list_remove(&match->turn_link);
    tw_alarm_stop(&match->alarm);
}

static void clear_out(tw_match *match) {
    tw_session_turn_away_all(match);
    tw_call_fail_all(match, match->failure_status, match->failure);
    tw_seating_free(match);
    tw_recovery_free(match);
    release_room(match);
}

// The front hears first, so that whoever learns of the end no longer finds the room.
void tw_match_finish(tw_match *match) {
    report_result(match, match->plan.code);
    char *text =
        tw_format("the room has ended (%s)", tw_end_reason_name(tw_room_end_reason(match->room)));
    leave_directory(match, 404, text);
    free(text);
    tw_audience_send_end(match);
    tw_call_send_answers(match);
    clear_out(match);
}

void tw_match_fail(tw_match *match, int status, const char *text) {
    leave_directory(match, status, text);
    clear_out(match);
}

// The old room's recording moves to the first free code among CODE-1, CODE-2, ...
static bool retire_recording(tw_match *match, char retired[TW_CODE_SIZE]) {
    const tw_data_folder *data = match->host->data;
    int number = 0;
    do {
        snprintf(retired, TW_CODE_SIZE, "%.52s-%d", match->plan.code, ++number);
    } while (tw_data_has_recording(data, retired));
    return tw_data_rename_recording(data, match->plan.code, TW_RUNNING, retired, TW_RUNNING);
}

void tw_match_restart(tw_match *match, tw_game *game) {
    char retired[TW_CODE_SIZE];
    tw_match_close_room(match, TW_END_CLOSED);
    tw_match_store(match);
    if (match->disk == TW_JOURNAL_FAILING || !retire_recording(match, retired)) {
        return; // it ends as any closed room does
    }
    report_result(match, retired);
    tw_call_send_answers(match);
    release_room(match);
    json_object_clear(match->roster);
    match->is_paused = false;
    tw_game_release(match->plan.game);
    match->plan.game = tw_game_retain(game);
    start_room(match);
    if (match->phase == TW_MATCH_LIVE) {
        tw_session_rejoin_all(match);
    }
}

static void on_alarm_closed(tw_alarm *alarm) {
    tw_match *match = TW_ITEM(alarm, tw_match, alarm);
    tw_game_release(match->plan.game);
    json_decref(match->plan.header);
    json_decref(match->plan.options);
    json_decref(match->roster);
    json_decref(match->invitations);
    free(match->plan.seed);
    free(match->failure);
    free(match);
}

static void free_match(void *context) {
    tw_match *match = context;
    tw_list_remove(&match->link);
    tw_list_remove(&match->turn_link);
    tw_alarm_close(&match->alarm, on_alarm_closed);
}

void tw_match_dismiss(tw_match *match) {
    tw_mailbox_post(&match->worker->mailbox, free_match, match);
}

void tw_match_suspend(tw_match *match) {
    // A last line on the present tick keeps the time that the room has spent waiting.
    if (match->phase == TW_MATCH_LIVE && !tw_match_has_ended(match)) {
        tw_match_reach_present(match);
        tw_match_note_pace(match);
        tw_match_store(match);
    }
    tw_session_close_all(match, TW_CLOSE_GOING_AWAY);
    tw_call_fail_all(match, 503, "the server is stopping");
    tw_seating_free(match);
    tw_recovery_free(match);
    release_room(match);
    free_match(match);
}
