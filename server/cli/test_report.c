#include "cli/test_report.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/printer.h"
#include "game/file.h"
#include "state/json_writer.h"

// Tests and games choose this text, so each form must keep it from reading as its own syntax.

static void add_xml(tw_buffer *out, const char *text, bool keeps_lines) {
    tw_buffer safe = {0};
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = keeps_lines ? strcspn(text, "\n") : strlen(text);
        tw_text_escape(&safe, text, length);
        tw_buffer_add_text(&safe, text[length] ? "\n" : "");
    }
    for (const char *at = tw_buffer_text(&safe); *at; at++) {
        // XML has no way to write U+FFFE or U+FFFF.
        if (strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0) {
            tw_buffer_add_text(out, TW_REPLACEMENT_CHARACTER);
            at += 2;
        } else {
            tw_buffer_printf(out, strchr("<>&\"", *at) ? "&#%d;" : "%c", *at);
        }
    }
    tw_buffer_free(&safe);
}

static void add_junit_case(tw_buffer *out, const tw_test_row *row) {
    tw_buffer_add_text(out, "    <testcase classname=\"");
    add_xml(out, row->file, false);
    tw_buffer_add_text(out, "\" name=\"");
    add_xml(out, row->name, false);
    tw_buffer_printf(out, "\" time=\"%.3f\">", row->seconds);
    if (*row->failure) {
        tw_buffer first_line = {0};
        tw_buffer_add(&first_line, row->failure, strcspn(row->failure, "\n"));
        tw_buffer_add_text(out, "<failure message=\"");
        add_xml(out, tw_buffer_text(&first_line), false);
        tw_buffer_add_text(out, "\">");
        add_xml(out, row->failure, true);
        tw_buffer_add_text(out, "</failure>");
        tw_buffer_free(&first_line);
    }
    if (*row->log) {
        tw_buffer_add_text(out, "<system-out>");
        add_xml(out, row->log, true);
        tw_buffer_add_text(out, "</system-out>");
    }
    tw_buffer_add_text(out, "</testcase>\n");
}

static void add_lines(tw_buffer *out, const char *prefix, const char *text) {
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        tw_buffer_printf(out, "\n%s", prefix);
        tw_text_escape(out, text, length);
    }
}

static void add_title(tw_buffer *out, const tw_test_row *row, bool is_tap) {
    tw_buffer title = {0};
    tw_text_escape(&title, row->file, strlen(row->file));
    tw_buffer_add_text(&title, ": ");
    tw_text_escape(&title, row->name, strlen(row->name));
    for (const char *at = tw_buffer_text(&title); *at; at++) {
        // In TAP, "# TODO" or "# SKIP" would turn a failure into a pass.
        tw_buffer_printf(out, is_tap && (*at == '#' || *at == '\\') ? "\\%c" : "%c", *at);
    }
    tw_buffer_free(&title);
}

static void add_json(tw_buffer *out, const tw_test_row *row) {
    json_t *line = json_pack("{s:s,s:o,s:o,s:I,s:b,s:o?,s:o}", "type", "test", "file",
                             json_string_nocheck(row->file), "name", json_string_nocheck(row->name),
                             "seed", (json_int_t)row->seed, "ok", !*row->failure, "failure",
                             *row->failure ? json_string_nocheck(row->failure) : NULL, "log",
                             json_string_nocheck(row->log));
    tw_json_write_value(out, line);
    json_decref(line);
}

static int total(const tw_test_report *report) {
    return report->passed + report->failed;
}

void tw_test_report_add(tw_test_report *report, const tw_test_row *row) {
    bool has_failed = *row->failure;
    bool is_tap = report->form == TW_REPORT_TAP;
    tw_buffer text = {0};
    tw_buffer_add_text(&text, is_tap && total(report) == 0 ? "TAP version 13\n" : "");
    ++*(has_failed ? &report->failed : &report->passed);
    add_junit_case(&report->junit_cases, row);
    if (report->form == TW_REPORT_JSON) {
        add_json(&text, row);
    } else {
        if (is_tap) {
            tw_buffer_printf(&text, "%sok %d - ", has_failed ? "not " : "", total(report));
        } else {
            tw_buffer_add_text(&text, has_failed ? "FAIL  " : "ok    ");
        }
        add_title(&text, row, is_tap);
        add_lines(&text, is_tap ? "# | " : "      | ", has_failed ? row->log : "");
        add_lines(&text, is_tap ? "# " : "      ", row->failure);
    }
    tw_print_line(&text, stdout);
    fflush(stdout);
}

bool tw_test_report_finish(tw_test_report *report, const char *junit_path, tw_error *error) {
    if (report->form == TW_REPORT_TAP) {
        printf("1..%d\n", total(report));
    } else {
        printf(report->form == TW_REPORT_JSON ? "{\"type\":\"end\",\"passed\":%d,\"failed\":%d}\n"
                                              : "%d passed, %d failed\n",
               report->passed, report->failed);
    }
    tw_buffer xml = {0};
    tw_buffer_printf(&xml,
                     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<testsuites tests=\"%d\" failures=\"%d\">\n"
                     "  <testsuite name=\"tickwork\" tests=\"%d\" failures=\"%d\" errors=\"0\">\n"
                     "%s  </testsuite>\n</testsuites>\n",
                     total(report), report->failed, total(report), report->failed,
                     tw_buffer_text(&report->junit_cases));
    bool written = !junit_path || tw_write_file(junit_path, xml.data, xml.length, error);
    tw_buffer_free(&xml);
    tw_buffer_free(&report->junit_cases);
    return written;
}
