// Turns a script's file, in whichever language, into a function to run.
#pragma once

#include "room/scripts.h"

// Pushes the script's top level on the main stack, or returns false. Protected.
bool tw_source_load(tw_script *script, tw_error *error);
