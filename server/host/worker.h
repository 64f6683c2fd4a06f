// A thread with a loop of its own, on which matches take turns with each other and with their
// sockets.
#pragma once

#include "host/alarm.h"
#include "host/daemon.h"

// A match's turn, or a slice of a recovery, starts no tick after this long.
#define TW_SLICE_NS UINT64_C(2000000)

typedef struct tw_worker {
    tw_host *host;
    tw_mailbox mailbox;

    // For the front.
    uv_thread_t thread;
    size_t assigned_rooms;

    // For the worker's own thread.
    uv_loop_t loop;
    tw_net net;
    uv_idle_t idle;
    uv_prepare_t before_poll;
    uint64_t window_ms; // when the count of reads below was taken
    uint64_t window_reads;
    bool is_crowded;
    tw_alarms alarms;
    tw_link matches;
    tw_link ready;   // matches whose turn is due
    tw_link awaited; // recovering ones that somebody waits for
    tw_link recovering;
    uint64_t ticks_run;
    tw_buffer frames; // for building what one client is sent
} tw_worker;

// For the front. Stopping leaves every room's recording ready for the next start.
tw_worker *tw_worker_start(tw_host *host, tw_error *error);
void tw_worker_stop(tw_worker *worker);
void tw_worker_join(tw_worker *worker);
void tw_worker_free(tw_worker *worker);

// Moves a match's `turn_link` to the end of `queue`, one of the worker's three.
void tw_worker_enqueue(tw_worker *worker, tw_link *queue, tw_link *turn_link);
