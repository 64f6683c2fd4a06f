// What the parts of a running host share.
//
// The *front* is the thread that called tw_host_run. It accepts connections, answers HTTP, and
// knows which rooms exist (lobby.h, routes.h, directory.h). Each *worker* is a thread that runs
// matches (worker.h, match.h). A client's socket moves to its match's worker, so a tick takes no
// lock. Threads speak only through mailboxes. What waits for the disk runs in libuv's thread pool.
#pragma once

#include "host/host.h"
#include "host/log.h"
#include "host/mailbox.h"
#include "host/metrics.h"
#include "net/http.h"
#include "net/websocket.h"

struct tw_host {
    // For every thread.
    tw_host_config config;
    tw_websocket_limits socket_limits;
    struct tw_data_folder *data;
    struct tw_results *results;
    tw_log *log;
    tw_metrics metrics;
    tw_mailbox front;

    // For the front alone.
    uv_loop_t loop;
    tw_net net;
    tw_http_config http;
    struct tw_listener *listener;
    struct tw_catalog *catalog;
    struct tw_directory *directory;
    struct tw_archive *archive;
    struct tw_watch *watch;
    struct tw_worker **workers;
    size_t worker_count;
    // The most that sockets may take, and likewise rooms, so that neither shuts the other out.
    int64_t descriptor_share;
    uv_signal_t signals[2];
    bool is_draining;
    bool is_stopping;
};
