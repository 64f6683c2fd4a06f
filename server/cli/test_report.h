// The results of `tickwork test`: for people, as TAP or JSON lines, and as JUnit XML.
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef enum { TW_REPORT_PLAIN, TW_REPORT_TAP, TW_REPORT_JSON } tw_report_form;

// Set `form`, and leave the rest zero.
typedef struct {
    tw_report_form form;
    int passed;
    int failed;
    tw_buffer junit_cases;
} tw_test_report;

typedef struct {
    const char *file;
    const char *name;
    int64_t seed;
    double seconds;
    const char *failure; // whole lines; empty if it passed
    const char *log;     // likewise
} tw_test_row;

// Prints it at once.
void tw_test_report_add(tw_test_report *report, const tw_test_row *row);

// Prints the totals, writes the XML unless the path is NULL, and frees the report.
bool tw_test_report_finish(tw_test_report *report, const char *junit_path, tw_error *error);
