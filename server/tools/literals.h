// The strings and numbers that a game's sources spell out: the values most likely to matter to it.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// Arrays. Only `keys` can be empty.
typedef struct {
    json_t *strings;
    json_t *numbers;
    json_t *keys; // the strings that are a key's code
} tw_literals;

// `files` maps paths to entries (base/file_entry.h). With the name of an input, only what follows
// that name is read: most likely its handler.
tw_literals tw_literals_find(json_t *files, const char *input);
void tw_literals_free(tw_literals *literals);

bool tw_literals_hold_string(const tw_literals *literals, const json_t *value);
