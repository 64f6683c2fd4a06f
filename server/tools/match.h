// Plays bots against each other over many seeded games, with their seats rotated.
#pragma once

#include "tools/batch.h"

// Only sums, so the number of workers makes no difference.
typedef struct {
    int64_t *wins;      // for each bot
    int64_t draws;      // finished, and none of the bots is the winner
    int64_t unfinished; // given up, after the batch's seconds or with nothing left to happen
    int64_t faulty;     // had a bug, whatever their result
    tw_bug bug;         // of the lowest seed that has one
    int64_t bug_seed;
} tw_standings;

// Each game's recording goes in `folder`, unless that is NULL, as SEED.jsonl.gz. False if a game
// cannot be started, seated or recorded. Free the standings either way.
bool tw_play_tournament(const tw_batch *batch, const char *folder, tw_standings *standings,
                        tw_error *error);
void tw_standings_free(tw_standings *standings);

// The 95% Wilson interval of a share.
void tw_share_interval(int64_t wins, int64_t games, double *low, double *high);
