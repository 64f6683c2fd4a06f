#include "host/audience.h"

#include "base/prefetch.h"
#include "host/delivery.h"
#include "host/seating.h"
#include "host/session.h"
#include "net/frame.h"
#include "room/view.h"
#include "state/json_writer.h"

enum {
    LAG_BYTES = 128 * 1024, // a client with this much queued, besides a snapshot, is behind
    KEPT_BUFFER_BYTES = 4096,
};

static void write_welcome(const tw_match *match, const tw_client *client, tw_buffer *out) {
    const tw_settings *settings = match->settings;
    size_t start = tw_frame_begin(out);
    tw_buffer_printf(
        out, "{\"type\":\"welcome\",\"protocol\":1,\"room\":\"%s\",\"game\":", match->plan.code);
    tw_json_write_text(out, settings->name);
    if (client->seat) {
        tw_buffer_add_text(out, ",\"player\":");
        tw_json_write_text(out, client->seat->id);
        tw_buffer_add_text(out, ",\"resume\":");
        tw_json_write_text(out, client->resume_token);
    }
    tw_buffer_add_text(out, ",\"step\":");
    tw_json_write_float(out, tw_step_seconds(settings->step, 1));
    tw_buffer_add_text(out, ",\"snapshot\":");
    tw_json_write_float(out, tw_step_seconds(settings->step, settings->snapshot_ticks));
    tw_buffer_add_text(out, ",\"window\":");
    tw_json_write_value(out, settings->window);
    tw_buffer_add_char(out, '}');
    tw_frame_end(out, start);
}

static void write_pace(const tw_match *match, tw_buffer *out) {
    bool is_failing = match->disk == TW_JOURNAL_FAILING;
    size_t start = tw_frame_begin(out);
    tw_buffer_printf(out, "{\"type\":\"pace\",\"paused\":%s,\"time_scale\":",
                     match->is_paused || is_failing ? "true" : "false");
    tw_json_write_float(out, match->pace.scale);
    tw_buffer_add_text(out, is_failing ? ",\"reason\":\"" TW_DISK_FAILURE_TEXT "\"}" : "}");
    tw_frame_end(out, start);
}

static int64_t ack_of(const tw_client *client) {
    return client->seat ? tw_seating_ack(client->match, client->seat) : TW_NO_SEQ;
}

static const char *player_of(const tw_client *client) {
    return client->seat ? client->seat->id : NULL;
}

static size_t begin_view(const tw_match *match, const tw_client *client, const char *opening,
                         tw_buffer *out) {
    size_t start = tw_frame_begin(out);
    tw_buffer_add_text(out, opening);
    tw_json_write_integer(out, tw_room_tick(match->room));
    if (ack_of(client) != TW_NO_SEQ) {
        tw_buffer_add_text(out, ",\"ack\":");
        tw_json_write_integer(out, ack_of(client));
    }
    return start;
}

static void write_snapshot(const tw_match *match, tw_client *client, tw_buffer *out) {
    size_t start = begin_view(match, client, "{\"type\":\"snapshot\",\"tick\":", out);
    tw_buffer_add_text(out, ",\"time\":");
    tw_json_write_float(out, tw_step_seconds(match->settings->step, tw_room_tick(match->room)));
    tw_buffer_add_text(out, ",\"view\":");
    tw_room_write_view(match->room, player_of(client), out);
    tw_buffer_add_char(out, '}');
    tw_frame_end(out, start);
    client->needs_snapshot = false;
    client->snapshot_bytes = out->length - start;
}

// A new `ack` is a change too: a client that predicts needs it to retire its inputs.
static void write_change(const tw_match *match, tw_client *client, tw_buffer *out) {
    size_t start = begin_view(match, client, "{\"type\":\"delta\",\"tick\":", out);
    tw_buffer_add_text(out, ",\"patch\":");
    tw_view_change change = tw_room_write_patch(match->room, player_of(client), out);
    if (change == TW_VIEW_SAME && ack_of(client) == client->sent_ack) {
        out->length = start;
    } else if (change == TW_VIEW_NEEDS_SNAPSHOT || client->join.wants_full_views) {
        out->length = start;
        write_snapshot(match, client, out);
    } else {
        tw_buffer_add_text(out, change == TW_VIEW_SAME ? "{}}" : "}");
        tw_frame_end(out, start);
    }
}

static void write_greeting(const tw_match *match, tw_client *client, tw_buffer *out) {
    write_welcome(match, client, out);
    write_snapshot(match, client, out);
    if (match->is_paused || match->pace.scale != 1) {
        write_pace(match, out);
    }
    tw_buffer_add(out, match->start_log.data, match->start_log.length);
    client->phase = TW_CLIENT_WATCHING;
    tw_websocket_hold(client->socket, false);
}

static bool is_behind(const tw_client *client) {
    size_t queued = tw_websocket_queued(client->socket);
    return queued > (client->needs_snapshot ? 0 : LAG_BYTES + client->snapshot_bytes);
}

static bool may_greet(const tw_match *match, const tw_client *client) {
    return client->awaited_batch <= match->batches_run || match->is_paused;
}

static void send_view(tw_match *match, tw_client *client) {
    tw_buffer *out = &match->worker->frames;
    bool is_last = tw_match_has_ended(match);
    out->length = 0;
    if (client->phase == TW_CLIENT_ADMITTED) {
        if (!may_greet(match, client) && !is_last) {
            return;
        }
        write_greeting(match, client, out);
    } else if (is_behind(client) && !is_last) {
        client->needs_snapshot = true;
        match->host->metrics.dropped_views++;
        return;
    } else if (client->needs_snapshot) {
        write_snapshot(match, client, out);
        write_pace(match, out);
    } else {
        write_change(match, client, out);
    }
    client->sent_ack = ack_of(client);
    tw_buffer_add(out, client->after_view.data, client->after_view.length);
    client->after_view.length = 0;
    if (client->after_view.capacity > KEPT_BUFFER_BYTES) {
        tw_buffer_free(&client->after_view);
    }
    tw_websocket_send(client->socket, out);
}

static double view_period_ns(const tw_match *match) {
    return tw_pace_tick_ns(&match->pace) * (double)match->settings->snapshot_ticks;
}

// Where views are over a second apart, a newcomer does not wait for the next.
static bool has_impatient_client(const tw_match *match) {
    if (view_period_ns(match) <= 1.001e9) {
        return false;
    }
    TW_LIST_EACH (link, &match->clients) {
        const tw_client *client = TW_ITEM(link, tw_client, link);
        if (client->phase == TW_CLIENT_ADMITTED && may_greet(match, client)) {
            return true;
        }
    }
    return false;
}

static bool is_time_to_publish(const tw_match *match) {
    if (tw_list_is_empty(&match->clients) || tw_end_is_abort(tw_room_end_reason(match->room))) {
        return false;
    }
    return tw_match_has_ended(match) ||
           (match->has_news && (tw_room_tick(match->room) % match->settings->snapshot_ticks == 0 ||
                                tw_match_stands_still(match) || has_impatient_client(match)));
}

static const tw_client *client_after(const tw_match *match, const tw_client *client) {
    const tw_link *next = client ? client->link.next : &match->clients;
    return next == &match->clients ? NULL : TW_ITEM(next, tw_client, link);
}

// A client leads to its socket, and that to its stream. Each is asked for one send before the last,
// so that none is waited for.
static void prefetch_followers(const tw_match *match, const tw_client *client) {
    const tw_client *first = client_after(match, client);
    const tw_client *second = client_after(match, first);
    const tw_client *third = client_after(match, second);
    if (first) {
        tw_websocket_prefetch_stream(first->socket);
    }
    if (second) {
        tw_prefetch(second->socket, TW_SMALL_STRUCT_BYTES / 2);
        tw_prefetch(second->seat, sizeof *second->seat);
    }
    if (third) {
        tw_prefetch(third, sizeof *third);
    }
}

// Those that no earlier send makes time for.
static void warm_first_clients(const tw_match *match) {
    const tw_client *client = TW_ITEM(match->clients.next, tw_client, link);
    for (int i = 0; i < 3 && client; i++, client = client_after(match, client)) {
        tw_touch(client, sizeof *client);
        tw_prefetch(client->seat, sizeof *client->seat);
        tw_prefetch(client->socket, TW_SMALL_STRUCT_BYTES / 2);
        tw_websocket_prefetch_stream(client->socket);
    }
}

bool tw_audience_can_wait(const tw_match *match, uint64_t patience_ns) {
    size_t outputs;
    tw_room_outputs(match->room, &outputs);
    bool is_view_near = match->has_news && !match->is_paused &&
                        !tw_list_is_empty(&match->clients) &&
                        view_period_ns(match) <= (double)patience_ns;
    return is_view_near && match->outputs_seen >= outputs && !match->has_new_pace &&
           !tw_match_has_ended(match) && !is_time_to_publish(match);
}

bool tw_audience_update(tw_match *match) {
    tw_deliver_outputs(match);
    if (is_time_to_publish(match)) {
        bool had_ended = tw_match_has_ended(match);
        warm_first_clients(match);
        if (!tw_driver_publish(match->driver)) {
            match->outputs_seen = SIZE_MAX;
            return had_ended;
        }
        tw_deliver_outputs(match);
        match->has_news = false;
        TW_LIST_EACH (link, &match->clients) {
            tw_client *client = TW_ITEM(link, tw_client, link);
            prefetch_followers(match, client);
            if (client->phase >= TW_CLIENT_ADMITTED) {
                send_view(match, client);
            }
        }
    }
    if (match->has_new_pace) {
        tw_audience_send_pace(match);
    }
    return true;
}

void tw_audience_send_pace(tw_match *match) {
    tw_buffer frame = {0};
    write_pace(match, &frame);
    match->has_new_pace = false;
    TW_LIST_EACH (link, &match->clients) {
        tw_client *client = TW_ITEM(link, tw_client, link);
        // One that is behind hears of the pace with its next snapshot.
        if (client->phase == TW_CLIENT_WATCHING && !client->needs_snapshot) {
            tw_websocket_send(client->socket, &frame);
        }
    }
    tw_buffer_free(&frame);
}

void tw_audience_write_ending(const tw_match *match, tw_buffer *out) {
    tw_buffer_printf(out, ",\"reason\":\"%s\",\"result\":%s,\"hash\":\"%s\"",
                     tw_end_reason_name(tw_room_end_reason(match->room)),
                     tw_room_result(match->room), tw_driver_end_hash(match->driver));
}

void tw_audience_send_end(tw_match *match) {
    tw_buffer frame = {0};
    size_t start = tw_frame_begin(&frame);
    tw_buffer_add_text(&frame, "{\"type\":\"end\",\"tick\":");
    tw_json_write_integer(&frame, tw_room_tick(match->room));
    tw_audience_write_ending(match, &frame);
    tw_buffer_add_char(&frame, '}');
    tw_frame_end(&frame, start);
    for (tw_link *link = match->clients.next; link != &match->clients;) {
        tw_client *client = TW_ITEM(link, tw_client, link);
        link = link->next;
        if (client->phase >= TW_CLIENT_ADMITTED) {
            tw_websocket_send(client->socket, &frame);
            tw_session_expel(client, NULL, NULL);
        }
    }
    tw_buffer_free(&frame);
}
