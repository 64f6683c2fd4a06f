#include "host/session.h"

#include "base/prefetch.h"
#include "host/admission.h"
#include "host/lobby.h"
#include "host/message.h"
#include "host/seating.h"

static tw_client *first_of(const tw_link *clients) {
    return tw_list_is_empty(clients) ? NULL : TW_ITEM(clients->next, tw_client, link);
}

// Parts the client from its match, and gives the seat that it held.
static tw_seat *let_go(tw_client *client) {
    tw_match *match = client->match;
    tw_seat *seat = client->seat;
    if (seat) {
        seat->client = NULL;
    }
    match->arrival_counts[client->join.spectates] += client->phase == TW_CLIENT_ARRIVING;
    match->has_new_occupancy = true;
    client->seat = NULL;
    client->match = NULL;
    tw_list_remove(&client->link);
    return seat;
}

static void drop(tw_client *client) {
    tw_match *match = client->match;
    tw_seat *seat = let_go(client);
    if (seat) {
        tw_seating_vacate(match, seat);
    }
    if (match->phase == TW_MATCH_LIVE) {
        tw_match_wake(match);
    }
}

void tw_session_close(tw_client *client, int close_code) {
    drop(client);
    tw_client_close(client, close_code);
}

void tw_session_expel(tw_client *client, const char *code, const char *text) {
    let_go(client);
    if (code) {
        tw_client_send_error(client, code, text, TW_NO_SEQ);
    }
    tw_client_close(client, TW_CLOSE_NORMAL);
}

void tw_session_close_all(tw_match *match, int close_code) {
    for (tw_client *client;
         (client = first_of(&match->clients)) || (client = first_of(&match->arrivals));) {
        let_go(client);
        tw_client_close(client, close_code);
    }
}

void tw_session_turn_away(tw_client *client, const char *code, const char *text) {
    // A room that was made for this client is as good as it gets. And a join in the tick that cut a
    // room off may be what did it, so it is not passed on to the next.
    const tw_room *room = client->match->room;
    bool is_hopeless = client->join.made_room || (client->phase == TW_CLIENT_JOINING && room &&
                                                  tw_end_is_abort(tw_room_end_reason(room)));
    // The front knows of these causes, and will not choose this room again.
    bool is_known = strcmp(code, "unauthorized") != 0 && strcmp(code, "rate_limited") != 0;
    let_go(client);
    tw_buffer_free(&client->after_view);
    tw_lobby_send_back(client, code, text, is_known && !is_hopeless);
}

void tw_session_turn_away_arrivals(tw_match *match, const char *code, const char *text) {
    for (tw_client *client; (client = first_of(&match->arrivals));) {
        tw_session_turn_away(client, code, text);
    }
}

void tw_session_turn_away_all(tw_match *match) {
    const char *code = match->failure_status == 503 ? "server_full" : "no_such_room";
    tw_session_turn_away_arrivals(match, code, match->failure);
    for (tw_client *client; (client = first_of(&match->clients));) {
        tw_session_turn_away(client, code, match->failure);
    }
}

void tw_session_admit_arrivals(tw_match *match) {
    for (tw_client *client; (client = first_of(&match->arrivals));) {
        tw_error error;
        const char *code = tw_admit(match, client, &error);
        if (code) {
            tw_session_turn_away(client, code, error.message);
        } else {
            match->arrival_counts[client->join.spectates]++;
            match->has_new_occupancy = true;
            tw_list_remove(&client->link);
            tw_list_append(&match->clients, &client->link);
        }
    }
}

int tw_session_count_spectators(const tw_match *match) {
    int count = 0;
    TW_LIST_EACH (link, &match->clients) {
        count += !TW_ITEM(link, tw_client, link)->seat;
    }
    return count;
}

void tw_session_rejoin_all(tw_match *match) {
    for (tw_link *link = match->seats.next; link != &match->seats;) {
        tw_seat *seat = TW_ITEM(link, tw_seat, link);
        link = link->next;
        if (seat->client) {
            tw_seating_ask_again(match, seat);
        } else {
            tw_seating_remove(match, seat);
        }
    }
    TW_LIST_EACH (link, &match->clients) {
        tw_client *client = TW_ITEM(link, tw_client, link);
        client->phase = client->seat ? TW_CLIENT_JOINING : TW_CLIENT_ADMITTED;
        client->awaited_batch = 0;
        tw_buffer_free(&client->after_view);
    }
    match->has_news = true;
}

void tw_session_answer_pings(tw_match *match) {
    match->has_pings = false;
    TW_LIST_EACH (link, &match->clients) {
        tw_client *client = TW_ITEM(link, tw_client, link);
        for (size_t i = 0; i < json_array_size(client->pings); i++) {
            tw_client_send_pong(client, json_array_get(client->pings, i), match->safe_tick);
        }
        json_decref(client->pings);
        client->pings = NULL;
    }
}

// The pong waits for the match's turn, which brings an idle room's clock up to date.
static void take_ping(tw_client *client, const json_t *message) {
    json_t *id = json_object_get(message, "id");
    client->pings = client->pings ? client->pings : json_array();
    json_array_append(client->pings, id ? id : json_null());
    client->match->has_pings = true;
    tw_match_wake(client->match);
}

// Gives NULL, or the protocol's code for the error.
static const char *check_input(const tw_client *client, const json_t *message, size_t length,
                               tw_error *error) {
    tw_seat *seat = client->seat;
    const char *name = NULL;
    if (!tw_message_text(message, "name", &name, error) ||
        !(name || tw_fail(error, "an input needs a 'name'")) ||
        !(tw_message_seq(message) != TW_NO_SEQ || !tw_message_get(message, "seq") ||
          tw_fail(error, "'seq' must be a whole number"))) {
        return "bad_message";
    }
    if (!(seat || tw_fail(error, "a spectator cannot send inputs")) ||
        !tw_settings_check_input(client->match->settings, name, json_object_get(message, "data"),
                                 error)) {
        return "bad_input";
    }
    if (!tw_seating_may_queue(client->match, seat, length)) {
        tw_error_set(error, "too many inputs are waiting for the room's next tick");
        return "rate_limited";
    }
    return NULL;
}

// Making a record anew would take as long as parsing the message did.
static void turn_into_record(json_t *message, const tw_seat *seat, int64_t seq) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(message, next, key, value) {
        bool is_seq = strcmp(key, "seq") == 0 && seq != TW_NO_SEQ;
        bool is_kept = strcmp(key, "name") == 0 || strcmp(key, "data") == 0 || is_seq;
        if (!is_kept) {
            json_object_del(message, key);
        } else if (is_seq && !json_is_integer(value)) {
            json_object_set_new(message, key, json_integer(seq));
        }
    }
    json_object_set_nocheck(message, "player", seat->id_value);
}

static void take_input(tw_client *client, json_t *message, size_t length) {
    tw_error error;
    int64_t seq = tw_message_seq(message);
    const char *code = check_input(client, message, length, &error);
    if (!code) {
        turn_into_record(message, client->seat, seq);
        code = tw_record_check(TW_RECORD_INPUT, message, &error) ? NULL : "bad_input";
    }
    if (code) {
        tw_client_send_error(client, code, error.message, seq);
    } else {
        tw_seating_queue_input(client->match, client->seat, json_incref(message), length);
    }
}

static void leave(tw_client *client) {
    if (client->seat) {
        tw_seating_give_up(client->match, client->seat);
    }
    tw_session_close(client, TW_CLOSE_NORMAL);
}

static void on_message(void *context, const char *text, size_t length) {
    tw_client *client = context;
    const char *type;
    // These arrive while the message is parsed.
    tw_prefetch(client->seat, sizeof *client->seat);
    tw_prefetch(&client->match->driver, offsetof(tw_match, seats) - offsetof(tw_match, driver));
    json_t *message = tw_client_read(client, text, length, &type);
    if (!message) {
        return;
    }
    if (strcmp(type, "input") == 0) {
        take_input(client, message, length);
    } else if (strcmp(type, "ping") == 0) {
        take_ping(client, message);
    } else if (strcmp(type, "leave") == 0) {
        leave(client);
    } else {
        tw_client_refuse_type(client, message, type);
    }
    json_decref(message);
}

// A client that fell behind has caught up.
static void on_drained(void *context) {
    tw_client *client = context;
    if (client->phase == TW_CLIENT_WATCHING && client->needs_snapshot) {
        client->match->has_news = true;
        tw_match_wake(client->match);
    }
}

static void on_closed(void *client) {
    drop(client);
    tw_client_free(client);
}

void tw_session_begin(void *context) {
    static const tw_websocket_handlers handlers = {.on_message = on_message,
                                                   .on_violation = tw_client_report_violation,
                                                   .on_drained = on_drained,
                                                   .on_closed = on_closed};
    tw_client *client = context;
    tw_match *match = client->match;
    client->phase = TW_CLIENT_ARRIVING;
    tw_websocket_set_handlers(client->socket, &handlers, client);
    tw_websocket_attach(client->socket, &match->worker->net);
    tw_list_append(&match->arrivals, &client->link);
    tw_match_wake(match);
}
