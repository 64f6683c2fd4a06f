#include "host/control.h"

#include <stdlib.h>

#include "host/admission.h"
#include "host/delivery.h"
#include "host/invitations.h"
#include "host/message.h"
#include "host/seating.h"
#include "room/view.h"
#include "state/json_writer.h"

enum { MOST_STEPS = 10000000 };
static const double LEAST_SCALE = 1e-6;
static const double MOST_SCALE = 1e6;

// Takes over the reference to `value`, which may be NULL.
static void add_member(tw_buffer *out, const char *key, json_t *value) {
    if (value) {
        tw_buffer_printf(out, ",\"%s\":", key);
        tw_json_write_value(out, value);
        json_decref(value);
    }
}

// The seats of a room that plays on from a recording have no tokens yet.
static json_t *issue_resume_tokens(tw_match *match) {
    json_t *tokens = json_object();
    TW_LIST_EACH (link, &match->seats) {
        tw_seat *seat = TW_ITEM(link, tw_seat, link);
        if (!seat->client) {
            char *token = tw_seating_issue_token(match, seat);
            json_object_set_new(tokens, seat->id, json_string(token));
            free(token);
        }
    }
    return tokens;
}

void tw_control_confirm(tw_match *match, tw_call *call) {
    add_member(&call->answer, "tokens", tw_invitations_issue(match));
    add_member(&call->answer, "resume", match->plan.source[0] ? issue_resume_tokens(match) : NULL);
}

static void write_players(const tw_room *room, tw_buffer *out) {
    json_t *ids = json_array();
    json_t *seats = json_array();
    for (size_t i = 0; i < tw_room_player_count(room); i++) {
        tw_player_info player = tw_room_player(room, i);
        json_array_append_new(ids, json_string(player.id));
        json_array_append_new(seats, json_pack("{ss ss si sb sb}", "player", player.id, "name",
                                               player.name, "seat", player.seat, "connected",
                                               player.connected, "is_bot", player.is_bot));
    }
    add_member(out, "players", ids);
    add_member(out, "seats", seats);
}

void tw_control_inspect(tw_match *match, tw_call *call) {
    tw_buffer *out = &call->answer;
    char hash[TW_HASH_SIZE];
    write_players(match->room, out);
    tw_buffer_printf(
        out, ",\"locked\":%s,\"state\":", tw_room_is_locked(match->room) ? "true" : "false");
    if (tw_room_write_state(match->room, out) && tw_room_hash(match->room, hash)) {
        tw_buffer_printf(out, ",\"hash\":\"%s\"", hash);
    } else {
        tw_call_fail(call, 500, "the room's state is too large to write");
    }
}

void tw_control_close(tw_match *match, tw_call *call) {
    (void)call;
    tw_match_close_room(match, TW_END_CLOSED);
}

static void set_pace(tw_match *match, bool is_paused, double scale) {
    bool changes = is_paused != match->is_paused || scale != match->pace.scale;
    if (changes) {
        tw_pace_restart(&match->pace, tw_room_tick(match->room), uv_hrtime());
        match->queue_tick = 0;
        match->is_paused = is_paused;
        match->pace.scale = scale;
        match->has_new_pace = true;
        // Whoever waits for a tick to be welcomed need not wait in a paused room.
        match->has_news = true;
    }
    tw_match_note_pace(match);
}

void tw_control_pause(tw_match *match, tw_call *call) {
    (void)call;
    match->step_to = 0;
    set_pace(match, true, match->pace.scale);
}

void tw_control_resume(tw_match *match, tw_call *call) {
    (void)call;
    match->step_to = 0;
    set_pace(match, false, match->pace.scale);
}

void tw_control_step(tw_match *match, tw_call *call) {
    int64_t ticks = 1;
    tw_error error;
    if (!tw_message_integer(call->body, "ticks", 1, MOST_STEPS, &ticks, &error)) {
        tw_call_fail(call, 400, error.message);
        return;
    }
    match->step_to =
        (tw_match_is_stepping(match) ? match->step_to : tw_room_tick(match->room)) + ticks;
    call->awaits_steps = true;
    set_pace(match, true, match->pace.scale);
}

void tw_control_set_time_scale(tw_match *match, tw_call *call) {
    json_t *given = json_object_get(call->body, "time_scale");
    double scale = json_number_value(given ? given : json_object_get(call->body, "scale"));
    if (scale < LEAST_SCALE || scale > MOST_SCALE) {
        tw_call_fail(call, 400, "'time_scale' must be a number from 0.000001 to 1000000");
    } else {
        set_pace(match, match->is_paused, scale);
    }
}

// Queues a record made of the body's "name" and one more of its keys.
static void queue_from_body(tw_match *match, tw_call *call, tw_record_type type, const char *key) {
    tw_error error;
    json_t *record =
        json_pack("{so* so*}", "name", json_deep_copy(json_object_get(call->body, "name")), key,
                  json_deep_copy(tw_message_get(call->body, key)));
    if (!tw_record_check(type, record, &error)) {
        tw_call_fail(call, 400, error.message);
    } else if (tw_match_is_backed_up(match)) {
        tw_call_fail(call, 429, "too much is waiting for the room's next tick");
    } else {
        call->record = json_incref(record);
        call->awaited_batch = match->batches_run + 1;
        tw_match_queue(match, type, json_incref(record));
    }
    json_decref(record);
}

void tw_control_post_event(tw_match *match, tw_call *call) {
    queue_from_body(match, call, TW_RECORD_EVENT, "data");
}

void tw_control_add_bot(tw_match *match, tw_call *call) {
    const char *name = json_string_value(json_object_get(call->body, "name"));
    tw_error error;
    if (name && !tw_settings_check_bot(match->settings, name, &error)) {
        tw_call_fail(call, 400, error.message);
    } else {
        queue_from_body(match, call, TW_RECORD_BOT, "options");
    }
}

// What is prepared goes all the way from the room's sources, so it replaces a reload that has not
// run yet.
static bool queue_reload(tw_match *match, tw_game *game, bool always, tw_error *error) {
    tw_records reloads = {0};
    if (!tw_driver_prepare_reload(match->driver, game, always, &reloads, error)) {
        tw_records_free(&reloads);
        return false;
    }
    for (size_t i = match->queue.count; i-- > 0;) {
        const tw_record *old = &match->queue.items[i];
        if (old->type == TW_RECORD_RELOAD || old->type == TW_RECORD_FILE) {
            tw_match_unqueue(match, old->fields);
        }
    }
    for (size_t i = 0; i < reloads.count; i++) {
        tw_match_queue(match, reloads.items[i].type, json_incref(reloads.items[i].fields));
    }
    tw_records_free(&reloads);
    return true;
}

void tw_control_reload(tw_match *match, tw_call *call) {
    tw_error error;
    if (queue_reload(match, call->game, true, &error)) {
        call->awaited_batch = match->batches_run + 1;
    } else {
        tw_call_fail(call, 422, error.message);
    }
}

static void log_refused_edit(tw_match *match, const char *text) {
    tw_deliver_log(match, &(tw_log_entry){.level = TW_LOG_ERROR,
                                          .event = "reload_refused",
                                          .room = match->plan.code,
                                          .text = text,
                                          .text_length = strlen(text)});
}

void tw_control_reload_changes(tw_match *match, tw_game *game) {
    tw_error error;
    if (!queue_reload(match, game, false, &error)) {
        log_refused_edit(match, error.message);
    }
}

void tw_control_follow_edit(tw_match *match, tw_call *call) {
    if (!call->game) {
        log_refused_edit(match, json_string_value(json_object_get(call->body, "error")));
    } else if (match->host->config.watch == TW_WATCH_RESTART) {
        tw_match_restart(match, call->game);
    } else {
        tw_control_reload_changes(match, call->game);
    }
}
