// A match as its worker sees it. An input's way through: session.c reads it and queues a record;
// turn.c runs the tick and stores its lines; audience.c sends what came of it.
//
// One rule holds it together: between a tick and the moment that its lines are safe, nothing that
// the tick caused is sent. Handlers therefore only queue things and wake the match, and everything
// else happens in its turn.
#pragma once

#include "base/index.h"
#include "host/journal.h"
#include "host/match.h"
#include "host/pace.h"
#include "host/worker.h"
#include "record/driver.h"

#define TW_DISK_FAILURE_TEXT "the room is paused until its recording can be written"

typedef enum {
    TW_MATCH_RECOVERING,
    TW_MATCH_LIVE,
    TW_MATCH_GONE, // ended or failed; it turns visitors away until it is dismissed
} tw_match_phase;

struct tw_match {
    tw_host *host;
    tw_worker *worker;
    tw_link link;
    tw_link turn_link;
    tw_alarm alarm;
    tw_match_plan plan;
    tw_match_phase phase;
    int failure_status; // of HTTP, once it is gone
    struct tw_recovery *recovery;
    char *failure;

    tw_driver *driver;
    tw_room *room;
    const tw_settings *settings;
    tw_journal *journal;
    tw_journal_state disk;
    size_t stored_bytes;
    uint64_t stored_at;
    bool needs_sync;
    int64_t safe_tick; // the last one that clients may hear of

    tw_pace pace;
    int64_t step_to;           // a paused room runs as far as this
    uint64_t last_tick_serial; // among the worker's ticks
    uint64_t rests_until;
    bool is_paused;
    bool is_at_present; // for the visitors that it is serving
    bool was_overlong;

    tw_records queue;
    int64_t queue_tick; // when the queue is due
    tw_records batch;   // the records of the last tick
    int64_t batches_run;
    size_t outputs_seen;

    tw_link seats;
    tw_index seats_by_id;
    int64_t ids_given;
    json_t *roster;      // everyone who has had a seat, as keys
    json_t *invitations; // player ids, by the digests of their tokens
    uint64_t next_expiry;
    uint64_t empty_until;

    tw_link arrivals; // clients that have not been looked at
    tw_link clients;
    int64_t arrival_counts[2]; // players, spectators
    bool has_news;             // for whoever watches
    bool has_new_pace;
    bool has_pings;
    tw_buffer start_log; // in --watch mode, the frames of what tick 0 logged

    bool has_new_occupancy;
    bool was_locked;
    size_t reported_players;

    tw_link calls;   // not performed yet
    tw_link answers; // performed, and waiting until they may be sent
};

// match.c

tw_journal_config tw_match_journal_config(tw_match *match);
void tw_match_set_driver(tw_match *match, tw_driver *driver);
void tw_match_go_live(tw_match *match);

// For a room that has ended and whose lines are safe.
void tw_match_finish(tw_match *match);

// Gives up a match that has no room to go on with.
void tw_match_fail(tw_match *match, int status, const char *text);

// Closes the room, and starts it again from `game` under the same code, with the same clients.
void tw_match_restart(tw_match *match, tw_game *game);

// Frees it, leaving its recording ready for the next start.
void tw_match_suspend(tw_match *match);

// Tells the front who is in it, if that has changed.
void tw_match_report(tw_match *match);
bool tw_match_has_report(const tw_match *match);

// turn.c

// The one on which the room ends, at the latest.
int64_t tw_match_last_tick(const tw_match *match);

// Asks for a turn as soon as possible.
void tw_match_wake(tw_match *match);
void tw_match_take_turn(tw_match *match);

// For its alarm. Other rooms have run since its last turn, so it first comes back into the caches.
void tw_match_take_timed_turn(tw_match *match);

// For the next tick. Takes over the reference to `fields`.
void tw_match_queue(tw_match *match, tw_record_type type, json_t *fields);

// Takes a record out of the queue. False if it is not there any more.
bool tw_match_unqueue(tw_match *match, const json_t *fields);

// Writes a `host` record. Takes over the reference to `fields`.
void tw_match_note(tw_match *match, json_t *fields);

// Records `is_paused`, `step_to` and the time scale.
void tw_match_note_pace(tw_match *match);

// Writes the `host` records that the outputs of the tick that has just run call for.
void tw_match_note_outputs(tw_match *match);

// Runs one tick with the queued records.
void tw_match_run_tick(tw_match *match, int64_t tick);

// Brings the clock of a room that has nothing to do up to real time.
void tw_match_reach_present(tw_match *match);

void tw_match_close_room(tw_match *match, tw_end_reason reason);

// Hands new lines to the journal. Whether all are safe.
bool tw_match_store(tw_match *match);

static inline bool tw_match_has_ended(const tw_match *match) {
    return tw_room_end_reason(match->room) != TW_END_NONE;
}

static inline bool tw_match_is_stepping(const tw_match *match) {
    return match->is_paused && tw_room_tick(match->room) < match->step_to;
}

// Whether no tick will run until an operator says so.
static inline bool tw_match_stands_still(const tw_match *match) {
    return match->is_paused && !tw_match_is_stepping(match);
}
