#include "net/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    ACCEPTS_PER_TURN = 64,
    RETRY_MS = 100,
    // Bytes that the system has taken cannot be dropped when a reader falls behind.
    MOST_UNSENT_BYTES = 128 * 1024,
};

struct tw_listener {
    tw_net *net;
    tw_listener_config config;
    int descriptor;
    uv_poll_t poll;
    uv_timer_t retry;
};

static void on_ready(uv_poll_t *poll, int status, int events);

static void set_option(int descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

static void on_retry(uv_timer_t *timer) {
    tw_listener *listener = timer->data;
    uv_poll_start(&listener->poll, UV_READABLE, on_ready);
}

// The socket stays readable, so polling on would spin.
static void back_off(tw_listener *listener, const char *message) {
    uv_poll_stop(&listener->poll);
    uv_timer_start(&listener->retry, on_retry, RETRY_MS, 0);
    listener->config.on_trouble(listener->config.context, message);
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)events;
    tw_listener *listener = poll->data;
    if (status < 0) {
        back_off(listener, uv_strerror(status));
        return;
    }
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        if (listener->net->traffic->streams >= listener->config.max_streams) {
            back_off(listener, "too many open connections");
            return;
        }
        int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
                back_off(listener, strerror(errno));
            }
            return;
        }
        set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MOST_UNSENT_BYTES);
        listener->config.on_stream(listener->config.context,
                                   tw_stream_open(listener->net, descriptor));
    }
}

// The descriptor, or the negated errno.
static int listen_at(const struct addrinfo *address) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return -errno;
    }
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(descriptor, SOMAXCONN) != 0) {
        int code = errno;
        close(descriptor);
        return -code;
    }
    return descriptor;
}

static int open_socket(const char *host, int port, tw_error *error) {
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    int status = getaddrinfo(host, service, &hints, &addresses);
    if (status != 0) {
        tw_error_set(error, "cannot listen on '%s': %s", host, gai_strerror(status));
        return -1;
    }
    int descriptor = -EADDRNOTAVAIL;
    for (struct addrinfo *address = addresses;
         address && descriptor < 0 && descriptor != -EADDRINUSE; address = address->ai_next) {
        descriptor = listen_at(address);
    }
    freeaddrinfo(addresses);
    if (descriptor < 0) {
        tw_error_set(error, "cannot listen on %s port %d: %s", host, port, strerror(-descriptor));
    }
    return descriptor;
}

tw_listener *tw_listener_open(tw_net *net, const tw_listener_config *config, tw_error *error) {
    int descriptor = open_socket(config->host, config->port, error);
    if (descriptor < 0) {
        return NULL;
    }
    tw_listener *listener = tw_alloc(sizeof *listener);
    *listener = (tw_listener){.net = net, .config = *config, .descriptor = descriptor};
    int status = uv_poll_init(net->loop, &listener->poll, descriptor);
    if (status != 0) {
        tw_error_set(error, "cannot listen on %s: %s", config->host, uv_strerror(status));
        close(descriptor);
        free(listener);
        return NULL;
    }
    uv_timer_init(net->loop, &listener->retry);
    listener->poll.data = listener;
    listener->retry.data = listener;
    on_retry(&listener->retry);
    return listener;
}

int tw_listener_port(const tw_listener *listener) {
    // The port is at the same place in both families' addresses.
    struct sockaddr_in6 address = {0};
    socklen_t size = sizeof address;
    getsockname(listener->descriptor, (struct sockaddr *)&address, &size);
    return ntohs(address.sin6_port);
}

static void on_timer_closed(uv_handle_t *handle) {
    free(handle->data);
}

static void on_poll_closed(uv_handle_t *handle) {
    tw_listener *listener = handle->data;
    uv_close((uv_handle_t *)&listener->retry, on_timer_closed);
}

void tw_listener_close(tw_listener *listener) {
    uv_timer_stop(&listener->retry);
    uv_close((uv_handle_t *)&listener->poll, on_poll_closed);
    close(listener->descriptor);
}
