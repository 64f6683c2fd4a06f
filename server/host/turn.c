// What a match does in its turn, and when its next turn is.
#include "base/prefetch.h"
#include "host/audience.h"
#include "host/call.h"
#include "host/match_state.h"
#include "host/recovery.h"
#include "host/seating.h"
#include "host/session.h"

enum { SLEEP_CHECK_SECONDS = 10 };

// Timers count whole milliseconds. Taking work that is due within one keeps ticks centred on their
// times, where rounding up would make each up to two late.
static const uint64_t MILLISECOND_NS = 1000000;

// With the journal's own delay, a line must be on the disk within a second.
static const uint64_t WRITE_PATIENCE_NS = 101000000;

static int64_t earlier_tick(int64_t one, int64_t other) {
    return one < other ? one : other;
}

static uint64_t earlier_time(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

static bool is_due(uint64_t time, uint64_t now) {
    return time <= now + MILLISECOND_NS;
}

int64_t tw_match_last_tick(const tw_match *match) {
    const tw_settings *settings = match->settings;
    return settings->max_seconds > 0 ? tw_step_tick_at(settings->step, settings->max_seconds)
                                     : settings->step.last_tick;
}

// The next tick that cannot be jumped over.
static int64_t wanted_tick(const tw_match *match) {
    int64_t tick = tw_room_tick(match->room);
    int64_t wanted = tw_room_next_tick(match->room);
    if (wanted == tick + 1) {
        return wanted;
    }
    // A step writes a `check`, so that a crash does not start a long sleep over.
    if (wanted != TW_NEVER) {
        wanted =
            earlier_tick(wanted, tick + tw_step_tick_at(match->pace.step, SLEEP_CHECK_SECONDS));
    }
    if (match->queue.count > 0) {
        wanted = earlier_tick(wanted, match->is_paused ? tick + 1 : match->queue_tick);
    }
    if (match->has_news && !tw_list_is_empty(&match->clients)) {
        int64_t period = match->settings->snapshot_ticks;
        wanted = earlier_tick(wanted, (tick / period + 1) * period);
    }
    wanted = earlier_tick(wanted, tw_match_last_tick(match));
    return wanted > tick ? wanted : tick + 1;
}

static uint64_t next_tick_time(const tw_match *match) {
    if (tw_match_stands_still(match)) {
        return TW_NO_TIME;
    }
    uint64_t time = match->is_paused ? 0 : tw_pace_time_of(&match->pace, wanted_tick(match));
    return time > match->rests_until ? time : match->rests_until;
}

static void schedule(tw_match *match) {
    uint64_t time =
        earlier_time(next_tick_time(match), earlier_time(match->next_expiry, match->empty_until));
    if (time == TW_NO_TIME) {
        tw_alarm_stop(&match->alarm);
    } else if (is_due(time, uv_hrtime())) {
        tw_match_wake(match);
    } else {
        tw_alarm_set(&match->alarm, time / MILLISECOND_NS);
    }
}

void tw_match_wake(tw_match *match) {
    if (match->phase == TW_MATCH_RECOVERING) {
        tw_recovery_hurry(match);
    } else if (match->phase == TW_MATCH_GONE) {
        tw_session_turn_away_all(match);
        tw_call_fail_all(match, match->failure_status, match->failure);
    } else if (tw_list_is_empty(&match->turn_link)) {
        tw_alarm_stop(&match->alarm);
        tw_worker_enqueue(match->worker, &match->worker->ready, &match->turn_link);
    }
}

void tw_match_queue(tw_match *match, tw_record_type type, json_t *fields) {
    tw_records_add(&match->queue, type, fields);
    if (match->queue.count == 1) {
        match->queue_tick = tw_pace_tick_at(&match->pace, uv_hrtime()) + 1;
        // A busy room's timer is set for that tick already.
        if (tw_room_next_tick(match->room) > match->queue_tick) {
            schedule(match);
        }
    }
}

bool tw_match_unqueue(tw_match *match, const json_t *fields) {
    tw_records *queue = &match->queue;
    for (size_t i = 0; i < queue->count; i++) {
        if (queue->items[i].fields == fields) {
            json_decref(queue->items[i].fields);
            queue->count--;
            memmove(&queue->items[i], &queue->items[i + 1], (queue->count - i) * sizeof(tw_record));
            return true;
        }
    }
    return false;
}

void tw_match_note(tw_match *match, json_t *fields) {
    if (!tw_match_has_ended(match)) {
        tw_driver_note(match->driver, fields);
        match->needs_sync = true;
    }
    json_decref(fields);
}

void tw_match_note_pace(tw_match *match) {
    json_t *step_to = tw_match_is_stepping(match) ? json_integer(match->step_to) : NULL;
    tw_match_note(match, json_pack("{sb sf so*}", "paused", match->is_paused, "time_scale",
                                   match->pace.scale, "step_to", step_to));
}

void tw_match_note_outputs(tw_match *match) {
    size_t count;
    const tw_output *outputs = tw_room_outputs(match->room, &count);
    double scale = match->pace.scale;
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].kind == TW_OUTPUT_PACE) {
            scale = outputs[i].time_scale;
        } else if (outputs[i].kind == TW_OUTPUT_SEATED) {
            tw_seating_note_token(match, tw_seating_find(match, outputs[i].player));
        }
    }
    if (scale != match->pace.scale) {
        int64_t tick = tw_room_tick(match->room);
        uint64_t time = earlier_time(tw_pace_time_of(&match->pace, tick), uv_hrtime());
        tw_pace_restart(&match->pace, tick, time);
        match->pace.scale = scale;
        match->has_new_pace = true;
        tw_match_note_pace(match);
    }
}

void tw_match_run_tick(tw_match *match, int64_t tick) {
    tw_records emptied = match->batch;
    tw_records_clear(&emptied);
    match->batch = match->queue;
    match->queue = emptied;
    match->batches_run += match->batch.count > 0;
    if (match->batch.count > 0 || tick == tw_room_next_tick(match->room)) {
        match->has_news = true;
        match->needs_sync = true;
    }
    tw_driver_step(match->driver, tick, &match->batch);
    match->outputs_seen = 0;
    tw_match_note_outputs(match);
}

void tw_match_reach_present(tw_match *match) {
    int64_t tick = earlier_tick(tw_pace_tick_at(&match->pace, uv_hrtime()), wanted_tick(match) - 1);
    if (!match->is_paused && match->disk == TW_JOURNAL_SAFE && tick > tw_room_tick(match->room)) {
        tw_driver_step(match->driver, tick, NULL);
        match->outputs_seen = 0;
        match->needs_sync = true;
    }
}

void tw_match_close_room(tw_match *match, tw_end_reason reason) {
    tw_match_reach_present(match);
    if (!tw_match_has_ended(match)) {
        tw_driver_close(match->driver, reason);
    }
    match->outputs_seen = 0;
    match->needs_sync = true;
}

static void announce_disk(tw_match *match, bool is_failing) {
    tw_host *host = match->host;
    host->metrics.unwritable_rooms += is_failing ? 1 : -1;
    match->has_new_occupancy = true;
    if (is_failing) {
        tw_log_say(host->log, TW_LOG_ERROR, "disk", match->plan.code,
                   "the room is paused until its recording can be written: %s",
                   tw_journal_failure(match->journal));
        tw_audience_send_pace(match);
    } else {
        tw_log_say(host->log, TW_LOG_INFO, "disk", match->plan.code, "the room goes on");
        tw_pace_restart(&match->pace, tw_room_tick(match->room), uv_hrtime());
        match->has_new_pace = true;
        tw_seating_restart_expiries(match);
        match->empty_until = TW_NO_TIME;
    }
}

bool tw_match_store(tw_match *match) {
    tw_buffer *lines = tw_driver_lines(match->driver);
    if (lines->length > 0) {
        match->host->metrics.recorded_bytes += (int64_t)lines->length;
    }
    // Nobody hears of an end that a power cut or a failed sync could still take back.
    if (tw_match_has_ended(match)) {
        tw_journal_sync_always(match->journal);
    }
    bool was_failing = match->disk == TW_JOURNAL_FAILING;
    // The check of a room that sleeps unwatched promises nothing to anyone.
    bool is_urgent = match->needs_sync || !tw_list_is_empty(&match->clients);
    match->disk = tw_journal_append(match->journal, lines, is_urgent);
    match->stored_bytes = tw_journal_length(match->journal);
    match->stored_at = uv_hrtime();
    match->needs_sync = false;
    if (was_failing != (match->disk == TW_JOURNAL_FAILING)) {
        announce_disk(match, !was_failing);
    }
    return match->disk == TW_JOURNAL_SAFE;
}

static bool has_visitors(const tw_match *match) {
    return match->has_pings || !tw_list_is_empty(&match->arrivals) ||
           !tw_list_is_empty(&match->calls);
}

// While nobody can learn of them, the lines of the ticks between two views wait for one write.
static bool is_unobserved(const tw_match *match) {
    return match->phase == TW_MATCH_LIVE && match->disk == TW_JOURNAL_SAFE &&
           !has_visitors(match) && tw_list_is_empty(&match->answers) &&
           !tw_match_has_report(match) && tw_audience_can_wait(match, WRITE_PATIENCE_NS) &&
           uv_hrtime() - match->stored_at <= WRITE_PATIENCE_NS;
}

// Stores what has happened, then tells of it. False if nothing more may happen for now.
static bool settle(tw_match *match) {
    if (is_unobserved(match)) {
        return true;
    }
    do {
        if (match->phase != TW_MATCH_LIVE || !tw_match_store(match)) {
            return false;
        }
        match->safe_tick = tw_room_tick(match->room);
    } while (!tw_audience_update(match));
    if (tw_match_has_ended(match)) {
        tw_match_finish(match);
        return false;
    }
    if (!tw_list_is_empty(&match->answers)) {
        tw_match_report(match);
        tw_call_send_answers(match);
    }
    return true;
}

static bool serve_visitors(tw_match *match) {
    if (!has_visitors(match)) {
        match->is_at_present = false;
        return false;
    }
    if (!match->is_at_present) {
        match->is_at_present = true;
        tw_match_reach_present(match);
    } else if (match->has_pings) {
        tw_session_answer_pings(match);
    } else if (!tw_list_is_empty(&match->arrivals)) {
        tw_session_admit_arrivals(match);
    } else {
        tw_call_perform_next(match);
    }
    return true;
}

static bool enforce_limits(tw_match *match) {
    uint64_t now = uv_hrtime();
    if (is_due(match->next_expiry, now)) {
        tw_seating_expire(match, now + MILLISECOND_NS);
    }
    bool is_empty = tw_list_is_empty(&match->clients) && tw_list_is_empty(&match->seats);
    if (!is_empty || match->settings->empty_seconds == 0) {
        match->empty_until = TW_NO_TIME;
    } else if (match->empty_until == TW_NO_TIME) {
        match->empty_until = tw_time_after(now, match->settings->empty_seconds);
    }
    if (tw_room_tick(match->room) >= tw_match_last_tick(match) ||
        match->stored_bytes >= (size_t)match->host->config.limits.recording_bytes) {
        tw_match_close_room(match, TW_END_LIMIT);
    } else if (is_due(match->empty_until, now)) {
        tw_match_close_room(match, TW_END_EMPTY);
    }
    return tw_match_has_ended(match);
}

// A room whose ticks keep taking longer than they last would fill its worker. While it has busy
// neighbours, it rests for as long as it ran.
static void share_worker(tw_match *match, uint64_t began, uint64_t ended) {
    uint64_t cost = ended - began;
    bool is_overlong = cost > TW_SLICE_NS && (double)cost > tw_pace_tick_ns(&match->pace);
    bool has_neighbours = match->last_tick_serial != match->worker->ticks_run;
    if (is_overlong && match->was_overlong && has_neighbours) {
        match->rests_until = ended + cost;
    }
    match->was_overlong = is_overlong;
    match->last_tick_serial = ++match->worker->ticks_run;
}

static bool run_due_tick(tw_match *match, uint64_t turn_began) {
    tw_metrics *metrics = &match->host->metrics;
    uint64_t time = next_tick_time(match);
    uint64_t began = uv_hrtime();
    if (!is_due(time, began) || began - turn_began > TW_SLICE_NS) {
        return false;
    }
    int64_t tick = wanted_tick(match);
    tw_match_run_tick(match, match->is_paused ? earlier_tick(tick, match->step_to) : tick);
    uint64_t ended = uv_hrtime();
    tw_histogram_add(&metrics->tick_time, ended - began);
    share_worker(match, began, ended);
    if (!match->is_paused) {
        tw_histogram_add(&metrics->tick_lateness, began > time ? began - time : 0);
        if (tw_pace_ran(&match->pace, tick, tw_room_next_tick(match->room), ended)) {
            metrics->dropped_backlogs++;
        }
    }
    return true;
}

void tw_match_take_turn(tw_match *match) {
    uint64_t began = uv_hrtime();
    while (settle(match)) {
        if (!serve_visitors(match) && !enforce_limits(match) && !run_due_tick(match, began)) {
            tw_records_clear(&match->batch); // now, while they are in the caches
            schedule(match);
            break;
        }
    }
    tw_match_report(match);
    if (match->disk == TW_JOURNAL_FAILING) {
        tw_session_answer_pings(match);
        tw_session_turn_away_arrivals(match, "server_full", TW_DISK_FAILURE_TEXT);
        tw_call_fail_performed(match, 503, TW_DISK_FAILURE_TEXT "; this request takes effect then");
        tw_call_fail_all(match, 503, TW_DISK_FAILURE_TEXT);
    }
}

void tw_match_take_timed_turn(tw_match *match) {
    tw_touch(match, sizeof *match);
    tw_prefetch(match->driver, TW_LINE_BYTES);
    for (size_t i = 0; i < match->queue.count; i++) {
        tw_prefetch(match->queue.items[i].fields, TW_LINE_BYTES);
    }
    tw_room_warm(match->room);
    tw_match_take_turn(match);
}
