// Parses JSON, by the same rules and with the same plain words wherever it comes from.
//
// A whole number beyond 64 bits becomes a float, as in Lua and JavaScript. Half a surrogate pair,
// which JavaScript writes for text cut inside a character, becomes U+FFFD. A string may hold a NUL.
// Refused are a number beyond a float's range, a NUL in a key, and nesting past 2,048.
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <string.h>

typedef enum {
    TW_JSON_DATA,
    TW_JSON_SETTINGS, // also refuses any NUL, and a key that is given twice
    TW_JSON_OWN,      // a room wrote it, so a key may hold a NUL; that becomes U+FFFD
} tw_json_kind;

typedef struct {
    const char *reason; // a constant. Scripts can read it, so it never comes from a library
    int line;           // from 1
    int column;
    int byte;
} tw_json_problem;

// Any one value, as a new reference, or NULL. `problem` may be NULL.
json_t *tw_json_read(const char *text, size_t length, tw_json_kind kind, tw_json_problem *problem);

static inline json_t *tw_json_read_own(const char *text) {
    return tw_json_read(text, strlen(text), TW_JSON_OWN, NULL);
}

// What follows the string whose opening quote is at `at`, in text that ends in a NUL.
const char *tw_json_string_end(const char *at);
