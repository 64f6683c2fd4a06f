#include "host/worker.h"

#include <stdlib.h>
#include <time.h>

#include "base/alloc.h"
#include "host/json_memory.h"
#include "host/match_state.h"
#include "host/recovery.h"

// A worker is crowded from 300 reads a second, and has a tick coming if a timer is this near.
enum { WINDOW_MS = 100, CROWD_READS = 30, TICK_AHEAD_MS = 50, NAP_MS = 16 };

static tw_match *first_of(const tw_link *queue) {
    return tw_list_is_empty(queue) ? NULL : TW_ITEM(queue->next, tw_match, turn_link);
}

// Those that become ready meanwhile wait for the next round, after the sockets.
static void give_turns(tw_worker *worker) {
    tw_link round;
    tw_list_insert_after(&worker->ready, &round);
    tw_list_remove(&worker->ready);
    for (tw_match *match; (match = first_of(&round));) {
        tw_list_remove(&match->turn_link);
        tw_match_take_turn(match);
    }
}

// One room at a time, so that the first is back as soon as it can be.
static tw_match *next_to_recover(const tw_worker *worker) {
    tw_match *background = first_of(&worker->recovering);
    tw_match *awaited = first_of(&worker->awaited);
    return !awaited || (background && tw_recovery_is_on_trial(background)) ? background : awaited;
}

static void on_idle(uv_idle_t *idle) {
    tw_worker *worker = idle->data;
    give_turns(worker);
    tw_match *match = next_to_recover(worker);
    if (match) {
        tw_recovery_run_slice(match);
    } else if (tw_list_is_empty(&worker->ready)) {
        uv_idle_stop(idle);
    }
}

void tw_worker_enqueue(tw_worker *worker, tw_link *queue, tw_link *turn_link) {
    tw_list_remove(turn_link);
    tw_list_append(queue, turn_link);
    uv_idle_start(&worker->idle, on_idle);
}

// Waking up costs more than reading an input, and an input only waits for its tick anyway. So a
// crowded worker sleeps through arrivals, and reads them together, at the latest just before a
// tick.
static void nap(tw_worker *worker) {
    uint64_t elapsed_ms = uv_now(&worker->loop) - worker->window_ms;
    if (elapsed_ms >= WINDOW_MS) {
        worker->is_crowded =
            (worker->net.reads - worker->window_reads) * WINDOW_MS >= CROWD_READS * elapsed_ms;
        worker->window_ms += elapsed_ms;
        worker->window_reads = worker->net.reads;
    }
    int wait_ms = uv_backend_timeout(&worker->loop);
    if (worker->is_crowded && wait_ms > 0 && wait_ms <= TICK_AHEAD_MS) {
        uint64_t until_ms =
            uv_now(&worker->loop) + (uint64_t)(wait_ms <= NAP_MS + 1 ? wait_ms : NAP_MS);
        struct timespec until = {(time_t)(until_ms / 1000), (long)(until_ms % 1000) * 1000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        uv_update_time(&worker->loop);
    }
}

static void on_before_poll(uv_prepare_t *before_poll) {
    tw_worker *worker = before_poll->data;
    // Or libuv would add the time that the turns took to its wait for the next alarm.
    uv_update_time(&worker->loop);
    // A room that waits for the disk must hear at once that it is done.
    if (!worker->host->config.syncs_always) {
        nap(worker);
    }
}

static void on_alarm(tw_alarm *alarm) {
    tw_match_take_timed_turn(TW_ITEM(alarm, tw_match, alarm));
}

static void run(void *context) {
    tw_worker *worker = context;
    tw_alarms_init(&worker->alarms, &worker->loop, on_alarm);
    uv_prepare_init(&worker->loop, &worker->before_poll);
    worker->before_poll.data = worker;
    uv_prepare_start(&worker->before_poll, on_before_poll);
    tw_json_memory_start_keeping();
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    tw_json_memory_stop_keeping();
}

static void on_stop(void *context) {
    tw_worker *worker = context;
    while (!tw_list_is_empty(&worker->matches)) {
        tw_match_suspend(TW_ITEM(worker->matches.next, tw_match, link));
    }
    tw_net_close(&worker->net);
    tw_alarms_close(&worker->alarms);
    uv_close((uv_handle_t *)&worker->idle, NULL);
    uv_close((uv_handle_t *)&worker->before_poll, NULL);
    tw_mailbox_close(&worker->mailbox);
}

tw_worker *tw_worker_start(tw_host *host, tw_error *error) {
    // Lua's C calls nest deeply, whatever the system's default is.
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE,
                                         .stack_size = TW_ROOM_STACK_BYTES};
    tw_worker *worker = tw_alloc(sizeof *worker);
    worker->host = host;
    tw_list_init(&worker->matches);
    tw_list_init(&worker->ready);
    tw_list_init(&worker->awaited);
    tw_list_init(&worker->recovering);
    tw_net_init(&worker->net, &worker->loop, &host->metrics.traffic);
    worker->idle.data = worker;
    if (uv_loop_init(&worker->loop) != 0 || !tw_mailbox_open(&worker->mailbox, &worker->loop) ||
        uv_idle_init(&worker->loop, &worker->idle) != 0 ||
        uv_thread_create_ex(&worker->thread, &options, run, worker) != 0) {
        tw_error_set(error, "cannot start a worker: the system is out of threads or descriptors");
        free(worker);
        return NULL;
    }
    return worker;
}

void tw_worker_stop(tw_worker *worker) {
    tw_mailbox_post(&worker->mailbox, on_stop, worker);
}

void tw_worker_join(tw_worker *worker) {
    uv_thread_join(&worker->thread);
}

void tw_worker_free(tw_worker *worker) {
    uv_loop_close(&worker->loop);
    tw_buffer_free(&worker->frames);
    free(worker);
}
