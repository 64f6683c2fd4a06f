// Recordings that a crash or a bad disk has cut short, plain and gzipped.
#include "suites.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "game/file.h"
#include "record/line_writer.h"
#include "record/replay.h"

static const char script[] = "on('e', function(data) state.data = data end)\n"
                             "sleep(1.5) state.late = pcall(require, 'late')";
static const char *const names[] = {"recording.jsonl", "recording.jsonl.gz"};

static char folder[] = "/tmp/tickwork-test-XXXXXX";
static int writes_until_failure = -1;

// Stands in for the C library's, which is how zlib reaches the disk.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t write(int file, const void *bytes, size_t length) {
    if (writes_until_failure >= 0 && writes_until_failure-- == 0) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, file, bytes, length);
}

static void enter_folder(void) {
    tw_error error;
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 &&
              tw_write_file("main.lua", script, strlen(script), &error));
}

static void remove_folder(void) {
    unlink("main.lua");
    unlink(names[0]);
    unlink(names[1]);
    ck_assert_int_eq(rmdir(folder), 0);
}

// Two seconds, with an event on each of the first ticks whose data does not compress.
static tw_buffer record(int events, int numbers_each) {
    tw_error error;
    tw_game *game = tw_game_open("main.lua", NULL, &error);
    tw_driver *driver = tw_driver_start(&(tw_driver_config){game, "1", .records = true}, &error);
    uint64_t seed = 1;
    for (int tick = 1; tick <= 120; tick++) {
        tw_records records = {0};
        if (tick <= events) {
            json_t *data = json_pack("[s]", "\u00e9}\n");
            for (int i = 0; i < numbers_each; i++) {
                json_array_append_new(data, json_integer((json_int_t)tw_test_random(&seed)));
            }
            tw_records_add(&records, TW_RECORD_EVENT,
                           json_pack("{s:s,s:o}", "name", "e", "data", data));
        }
        tw_driver_step(driver, tick, &records);
        tw_records_free(&records);
    }
    tw_driver_close(driver, TW_END_LIMIT);
    tw_buffer lines = *tw_driver_lines(driver);
    *tw_driver_lines(driver) = (tw_buffer){0};
    tw_driver_free(driver);
    tw_game_release(game);
    return lines;
}

// The tick that the file replays to; -1 if it has no whole header. Nothing else may be wrong.
static int64_t reach_of(const char *path) {
    tw_error error;
    tw_replay *replay = tw_replay_open(path, NULL, &error);
    if (!replay) {
        ck_assert_msg(strstr(error.message, "whole header line"), "%s", error.message);
        return -1;
    }
    tw_replay_status status;
    while ((status = tw_replay_next(replay, TW_NEVER, &error)) == TW_REPLAY_RAN) {
    }
    ck_assert_msg(status == TW_REPLAY_ENDED || status == TW_REPLAY_EXHAUSTED, "%s", error.message);
    int64_t tick = tw_room_tick(tw_driver_room(tw_replay_driver(replay)));
    tw_replay_free(replay);
    return tick;
}

START_TEST(a_recording_cut_at_any_byte_replays_as_far_as_it_goes) {
    tw_error error;
    tw_buffer lines = record(2, 1);
    tw_buffer bytes = {0};
    ck_assert(tw_write_recording(names[_i], &lines, &error) &&
              tw_read_file(names[_i], &bytes, &error));
    static const int64_t ticks_of_lines[] = {120, 90, 60, 2, 1, 0, -1};
    size_t line = 0;
    for (off_t length = (off_t)bytes.length; length >= 0; length--) {
        ck_assert_int_eq(truncate(names[_i], length), 0);
        int64_t tick = reach_of(names[_i]);
        line += tick != ticks_of_lines[line];
        ck_assert_uint_lt(line, TW_COUNT(ticks_of_lines));
        ck_assert_int_eq(tick, ticks_of_lines[line]);
    }
    ck_assert_int_eq(ticks_of_lines[line], -1);
    tw_buffer_free(&lines);
    tw_buffer_free(&bytes);
}
END_TEST

// Line by line, as a run does, with a flush now and then, as lockstep does.
static bool store(const char *path, const tw_buffer *lines, tw_error *error) {
    tw_line_writer *writer = tw_line_writer_open(path, error);
    tw_buffer line = {0};
    bool stored = true;
    for (size_t at = 0, count = 1; stored && at < lines->length; at++) {
        tw_buffer_add_char(&line, lines->data[at]);
        if (lines->data[at] == '\n') {
            stored = tw_line_writer_store(writer, &line, error) &&
                     (count++ % 16 != 0 || tw_line_writer_flush(writer, error));
        }
    }
    tw_error later;
    stored = tw_line_writer_close(writer, stored ? error : &later) && stored;
    tw_buffer_free(&line);
    return stored;
}

START_TEST(any_write_that_fails_is_reported_and_leaves_a_recording) {
    tw_buffer lines = record(60, 100);
    int failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed) {
        tw_error error;
        writes_until_failure = failures;
        bool stored = store(names[_i], &lines, &error);
        has_failed = writes_until_failure < 0;
        writes_until_failure = -1;
        ck_assert(stored != has_failed);
        ck_assert(stored ||
                  (strstr(error.message, names[_i]) && strstr(error.message, "No space")));
        ck_assert(reach_of(names[_i]) == 120 || has_failed);
    }
    ck_assert_int_gt(failures, 5);
    tw_buffer_free(&lines);
}
END_TEST

void tw_add_suites(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "damage");
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_loop_test(tests, a_recording_cut_at_any_byte_replays_as_far_as_it_goes, 0,
                        TW_COUNT(names));
    tcase_add_loop_test(tests, any_write_that_fails_is_reported_and_leaves_a_recording, 0,
                        TW_COUNT(names));
}
