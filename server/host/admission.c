#include "host/admission.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "host/invitations.h"
#include "host/seating.h"
#include "host/session.h"

bool tw_match_is_backed_up(const tw_match *match) {
    int64_t most = match->host->config.limits.queued_inputs * (match->settings->max_players + 1);
    return (int64_t)match->queue.count >= most + 2 * (int64_t)match->settings->max_players;
}

static void occupy(tw_match *match, tw_seat *seat, tw_client *client, const char *known_token) {
    seat->client = client;
    client->seat = seat;
    client->phase = seat->is_granted ? TW_CLIENT_ADMITTED : TW_CLIENT_JOINING;
    free(client->resume_token);
    client->resume_token =
        known_token ? tw_copy_text(known_token) : tw_seating_issue_token(match, seat);
    match->has_news = true;
}

// To the room, a seat that passes straight from one connection to the next stays connected.
static void take_back(tw_match *match, tw_seat *seat, tw_client *client, const char *known_token) {
    if (seat->client) {
        client->awaited_batch = seat->client->awaited_batch;
        tw_session_expel(seat->client, "replaced", "another connection has taken this seat");
        tw_seating_release_keys(match, seat);
    } else {
        tw_seating_reoccupy(match, seat);
        client->awaited_batch = match->batches_run + 1;
    }
    occupy(match, seat, client, known_token);
}

// A join that is sure to be refused is kept out of the recording.
static bool is_sure_refusal(const tw_match *match, tw_error *error) {
    for (size_t i = 0; i < match->queue.count; i++) {
        if (match->queue.items[i].type == TW_RECORD_LEAVE) {
            return false;
        }
    }
    bool is_locked = tw_room_is_locked(match->room);
    tw_error_set(error, "the room is %s", is_locked ? "locked" : "full");
    return is_locked || tw_room_player_count(match->room) >= (size_t)match->settings->max_players;
}

static const char *admit_newcomer(tw_match *match, tw_client *client, const char *id,
                                  tw_error *error) {
    const tw_join *join = &client->join;
    if (!tw_invitations_allow(match, id) && !(join->is_admin && join->spectates)) {
        tw_error_set(error, "this room is reserved for other players");
        return "unauthorized";
    }
    if (!join->spectates) {
        if (is_sure_refusal(match, error)) {
            return "room_full";
        }
        occupy(match, tw_seating_ask(match, id, join), client, NULL);
    } else if (tw_session_count_spectators(match) < match->settings->max_spectators) {
        client->phase = TW_CLIENT_ADMITTED;
        match->has_news = true;
    } else {
        tw_error_set(error, "the room has its limit of spectators");
        return "room_full";
    }
    return NULL;
}

const char *tw_admit(tw_match *match, tw_client *client, tw_error *error) {
    const tw_join *join = &client->join;
    client->awaited_batch = 0;
    if (!join->spectates && tw_match_is_backed_up(match)) {
        tw_error_set(error, "too much is waiting for the room's next tick");
        return "rate_limited";
    }
    const char *id = tw_invitations_identify(match, join);
    tw_seat *seat = join->resume ? tw_seating_find_by_token(match, join->resume) : NULL;
    if (seat) {
        take_back(match, seat, client, join->resume);
    } else if (!join->spectates && (seat = tw_seating_find(match, id))) {
        take_back(match, seat, client, NULL);
    } else if (join->resume) {
        tw_error_set(error, "the 'resume' token has no seat in this room any more");
        return "unauthorized";
    } else {
        return admit_newcomer(match, client, id, error);
    }
    return NULL;
}
