// Finds the known name that a misspelt one was probably meant to be, ignoring case.
//
//     tw_nearest nearest = {.wanted = "tikc"};
//     tw_nearest_offer(&nearest, "tick");      // once for each known name
//     if (nearest.best) ...
#pragma once

typedef struct {
    const char *wanted;
    const char *best; // NULL while no name is near enough; of equally near ones, the first
    int distance;
} tw_nearest;

void tw_nearest_offer(tw_nearest *nearest, const char *name);
