#include "cli/profiling.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { SHOWN_ROWS = 20 };

tw_profile *tw_profiling_begin(const char *flag) {
    return flag ? tw_profile_new(uv_hrtime) : NULL;
}

static double milliseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}

static void print_table(tw_profile *profile, tw_profile_table table) {
    bool has_totals = table == TW_PROFILE_FUNCTIONS;
    size_t count;
    const tw_profile_row *const *rows = tw_profile_rows(profile, table, &count);
    double all = 0;
    for (size_t i = 0; i < count; i++) {
        all += milliseconds(rows[i]->nanoseconds);
    }
    fprintf(stderr, "\n%6s %10s %13s %s\n", "share", "ms", "instructions",
            has_totals ? "  with calls  function" : " line");
    for (size_t i = 0; i < count && i < SHOWN_ROWS; i++) {
        double own = milliseconds(rows[i]->nanoseconds);
        fprintf(stderr, "%5.1f%% %10.2f %13" PRIu64, all > 0 ? 100 * own / all : 0, own,
                rows[i]->instructions);
        if (has_totals) {
            fprintf(stderr, " %12.2f", milliseconds(rows[i]->total_nanoseconds));
        }
        fprintf(stderr, "  %s\n", rows[i]->name);
    }
    if (count > SHOWN_ROWS) {
        fprintf(stderr, "and %zu more\n", count - SHOWN_ROWS);
    }
}

static bool write_stacks(tw_profile *profile, const char *path) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return false;
    }
    size_t count;
    const tw_profile_row *const *rows = tw_profile_rows(profile, TW_PROFILE_STACKS, &count);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%s %" PRIu64 "\n", rows[i]->name, rows[i]->nanoseconds);
    }
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

int tw_profiling_end(tw_profile *profile, const char *flag, int status) {
    if (profile && status != TW_EXIT_USAGE) {
        fflush(stdout);
        print_table(profile, TW_PROFILE_FUNCTIONS);
        print_table(profile, TW_PROFILE_LINES);
        if (flag[0] && !write_stacks(profile, flag)) {
            tw_error error;
            tw_error_set(&error, "cannot write %s: %s", flag, strerror(errno));
            status = tw_report_error(&error, TW_EXIT_USAGE);
        }
    }
    tw_profile_free(profile);
    return status;
}
