// Copies the start of one recording as the start of another, under a header of its own. The copy
// has the suffix TW_UNPUBLISHED.
#pragma once

#include "host/data_folder.h"
#include "host/match.h"

typedef struct tw_fork_copy tw_fork_copy;

typedef enum { TW_FORK_GOES_ON, TW_FORK_DONE, TW_FORK_FAILED } tw_fork_progress;

// `header` and `length` are the source's: its first line, and how many of its bytes to take.
tw_fork_copy *tw_fork_copy_begin(const tw_data_folder *data, const tw_match_plan *plan,
                                 json_t *header, size_t length, tw_error *error);

tw_fork_progress tw_fork_copy_some(tw_fork_copy *copy, tw_error *error);

// Of the new file.
size_t tw_fork_copy_length(const tw_fork_copy *copy, bool without_last_line);
void tw_fork_copy_free(tw_fork_copy *copy);
