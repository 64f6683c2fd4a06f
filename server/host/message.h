// Reads the JSON objects that strangers send: WebSocket messages, request bodies, tokens.
#pragma once

#include <jansson.h>

#include "base/error.h"

// A new object, nested no deeper than `max_nesting`. Half of a surrogate pair, which a browser
// sends for an emoji that was cut in two, becomes U+FFFD.
json_t *tw_message_parse(const char *text, size_t length, int max_nesting, tw_error *error);

// NULL for a key that is missing or null.
json_t *tw_message_get(const json_t *message, const char *key);

// Each reads an optional key, and fails if it is of another kind. A missing key leaves `value` as
// it is. Text holds no NUL, and what is read is borrowed.
bool tw_message_text(const json_t *message, const char *key, const char **value, tw_error *error);
bool tw_message_switch(const json_t *message, const char *key, bool *value, tw_error *error);
bool tw_message_object(const json_t *message, const char *key, json_t **value, tw_error *error);
bool tw_message_integer(const json_t *message, const char *key, int64_t minimum, int64_t maximum,
                        int64_t *value, tw_error *error);
