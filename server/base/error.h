// An error is a message for the user. A function that can fail takes one as its last parameter,
// and fills it in when it returns false or NULL.
#pragma once

#include <stdbool.h>

typedef struct {
    char message[4096];
} tw_error;

__attribute__((format(printf, 2, 3))) void tw_error_set(tw_error *error, const char *format, ...);

// Puts text in front of the message, usually where it happened.
__attribute__((format(printf, 2, 3))) void tw_error_prefix(tw_error *error, const char *format,
                                                           ...);

// For a message that quotes text from outside: see tw_text_escape.
void tw_error_escape(tw_error *error);

// For `return tw_fail(error, "...")`. A macro, so that static analysis sees the false.
#define tw_fail(...) (tw_error_set(__VA_ARGS__), tw_failed())

static inline bool tw_failed(void) {
    return false;
}
