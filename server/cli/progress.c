#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

void tw_progress_show(int64_t done, int64_t total) {
    static const char full[] = "##############################";
    enum { WIDTH = sizeof full - 1, REDRAWS = 200 };
    if (done * REDRAWS / total != (done - 1) * REDRAWS / total && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r[%-*.*s] %" PRId64 "/%" PRId64, WIDTH, (int)(done * WIDTH / total), full,
                done, total);
    }
}

void tw_progress_clear(void) {
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
    }
}
