// Prepares the process, and picks the command.
#include <errno.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cli/commands.h"
#include "record/version.h"
#include "room/room.h"

static void print_usage(FILE *to) {
    fputs("usage: tickwork COMMAND [FLAG...]\n\n" TW_PROGRAM_SUMMARY ".\n\n", to);
    for (size_t i = 0; i < tw_command_count; i++) {
        fprintf(to, "  %-8s  %s\n", tw_commands[i]->name, tw_commands[i]->summary);
    }
    fputs("\n`tickwork COMMAND --help` lists a command's flags.\n", to);
}

static int run_command(const char *name, int count, char **words) {
    tw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < tw_command_count; i++) {
        if (strcmp(name, tw_commands[i]->name) == 0) {
            return tw_command_main(tw_commands[i], count, words);
        }
        tw_nearest_offer(&nearest, tw_commands[i]->name);
    }
    tw_error error;
    tw_error_unknown(&error, "command", &nearest);
    return tw_report_error(&error, TW_EXIT_USAGE);
}

static int dispatch(int count, char **words) {
    if (count < 2) {
        print_usage(stderr);
        return TW_EXIT_USAGE;
    }
    const char *first = words[1];
    if (strcmp(first, "--version") == 0) {
        printf("tickwork %s (Lua %s)\n", tw_product_version(), tw_lua_version());
    } else if (strcmp(first, "help") == 0 && count > 2) {
        return run_command(words[2], 1, (char *[]){"--help"});
    } else if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 ||
               strcmp(first, "-h") == 0) {
        print_usage(stdout);
    } else {
        return run_command(first, count - 2, words + 2);
    }
    return TW_EXIT_FINE;
}

typedef struct {
    int count;
    char **words;
    int status;
} invocation;

static void *invoke(void *context) {
    invocation *call = context;
    call->status = dispatch(call->count, call->words);
    return NULL;
}

static bool raise_stack_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = limit.rlim_cur > TW_ROOM_STACK_BYTES ? limit.rlim_cur : TW_ROOM_STACK_BYTES;
    return setrlimit(RLIMIT_STACK, &limit) == 0;
}

// Commands run rooms on the thread that calls them. The main one is preferred: it allocates faster.
static int dispatch_on_large_stack(int count, char **words) {
    invocation call = {.count = count, .words = words};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, TW_ROOM_STACK_BYTES);
    if (!raise_stack_limit() && pthread_create(&thread, &attributes, invoke, &call) == 0) {
        pthread_join(thread, NULL);
    } else {
        invoke(&call);
    }
    pthread_attr_destroy(&attributes);
    return call.status;
}

// Or the first file that is opened would take a closed stream's place, and get what is printed.
// Writes to such a stream still fail.
static void plug_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

// OpenSSL's configuration could take away the digests of tokens or the cipher of rooms' random
// numbers. Reading it, and the other parts left out here, would also be a third of a start.
static void start_libcrypto(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS |
                            OPENSSL_INIT_NO_ADD_ALL_CIPHERS | OPENSSL_INIT_NO_ADD_ALL_DIGESTS |
                            OPENSSL_INIT_NO_ATEXIT,
                        NULL);
}

int main(int count, char **words) {
    plug_closed_streams();
    start_libcrypto();
    signal(SIGXFSZ, SIG_IGN); // a file that reaches its size limit is a write error like any other
    int status = dispatch_on_large_stack(count, words);
    bool knows_cause = fflush(stdout) != 0;
    if (knows_cause || ferror(stdout)) {
        fprintf(stderr, "tickwork: cannot write to standard output%s%s\n", knows_cause ? ": " : "",
                knows_cause ? strerror(errno) : "");
        return TW_EXIT_USAGE;
    }
    return status;
}
