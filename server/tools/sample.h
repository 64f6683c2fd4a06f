// Random values that fit a schema. They lean towards where bugs live: the ends of a range, and the
// strings and numbers that the game's own sources spell out.
#pragma once

#include <jansson.h>

#include "tools/chance.h"

// Arrays that their owner frees.
typedef struct {
    json_t *strings;
    json_t *numbers;
    json_t *keys; // codes: those that the sources name, or some common ones
} tw_literals;

// `files` maps paths to entries (base/file_entry.h). With the name of an input, only what follows
// that name is read: most likely its handler.
tw_literals tw_literals_find(json_t *files, const char *input);
void tw_literals_free(tw_literals *literals);

// A new reference. It fits unless the schema contradicts itself.
json_t *tw_sample(json_t *schema, const tw_literals *literals, tw_chance *chance);

// Borrowed; `array` is not empty.
json_t *tw_sample_item(const json_t *array, tw_chance *chance);
