// --profile, for the commands that play one room.
#pragma once

#include "cli/command.h"
#include "room/profile.h"

// For a command whose options have `const char *profile`.
#define TW_PROFILE_FLAG                                                                            \
    {                                                                                              \
        TW_FLAG("profile", CHOICE, profile),                                                       \
            .value = "FILE", .is_output = true,                                                    \
            .help = "print where the scripts' time goes, and write folded stacks to FILE"          \
    }

// NULL if the flag was not given.
tw_profile *tw_profiling_begin(const char *flag);

// Prints the profile on standard error, writes the flag's file, and frees the profile. Gives the
// command's exit status, which is `status` unless the file cannot be written.
int tw_profiling_end(tw_profile *profile, const char *flag, int status);
