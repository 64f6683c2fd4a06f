// Every command of the program, in the order of --help.
#pragma once

#include "cli/command.h"

#define TW_PROGRAM_SUMMARY "A deterministic simulation server for multiplayer games"

extern const tw_command *const tw_commands[];
extern const size_t tw_command_count;
