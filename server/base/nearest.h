// Finds the known name that a misspelt one was probably meant to be, ignoring case.
//
//     tw_nearest nearest = {.wanted = "tikc"};
//     tw_nearest_offer(&nearest, "tick");      // once for each known name
//     if (nearest.best) ...
#pragma once

#include <jansson.h>

#include "base/error.h"

typedef struct {
    const char *wanted;
    const char *best; // NULL while no name is near enough; of equally near ones, the first
    int distance;
} tw_nearest;

void tw_nearest_offer(tw_nearest *nearest, const char *name);

// Sets `unknown KIND "wanted"`, with the suggestion if there is one.
void tw_error_unknown(tw_error *error, const char *kind, const tw_nearest *nearest);
#define tw_fail_unknown(...) (tw_error_unknown(__VA_ARGS__), tw_failed())

// The same for a name that is not among the keys of the object `known`.
void tw_error_unknown_key(tw_error *error, const char *kind, const char *name, json_t *known);

#define tw_fail_unknown_key(...) (tw_error_unknown_key(__VA_ARGS__), tw_failed())
