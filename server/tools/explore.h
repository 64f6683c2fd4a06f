// Looks for bugs by letting random players loose on a game, one room for each seed. The batch's
// bots are seated in tick 1.
#pragma once

#include "record/inputs.h"
#include "tools/batch.h"

// The bug of the lowest seed that has one, so the number of workers makes no difference.
typedef struct {
    tw_bug bug; // of kind NONE if no seed has one
    int64_t seed;
    size_t records_at_first;
    tw_inputs records; // shrunk
    tw_buffer recording;
} tw_finding;

// False if the game cannot be started. Free the finding either way.
bool tw_explore(const tw_batch *batch, tw_finding *finding, tw_error *error);
void tw_finding_free(tw_finding *finding);
