// What the compiler's tests share.
#pragma once

#include "suites.h"

#include "base/alloc.h"
#include "basic/basic.h"

typedef struct {
    const char *source;
    const char *message; // a part of the error
} tw_refusal;

// Compiles text as t.bas, where the only other files are self.bas, which inserts itself, and
// bad.bas. A program that compiles must also be one that Lua loads.
bool tw_test_compile(const char *text, size_t length, bool portable, tw_error *error);

void tw_assert_compiles(const char *text, bool portable);
void tw_assert_refused(tw_refusal refusal, bool portable);

// Appends the text of every .bas file under tests/cases/basic, each followed by a NUL.
void tw_read_cases(tw_buffer *out);
void tw_read_file(const char *path, tw_buffer *out);

void tw_add_error_tests(TCase *tests);
void tw_add_portable_tests(TCase *tests);
void tw_add_robustness_tests(TCase *tests);
void tw_add_table_tests(TCase *tests);
