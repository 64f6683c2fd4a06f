// Reads game.json, and says on which line a mistake is.
#pragma once

#include "game/settings.h"

// tw_settings_read of the file at `path`, or of no keys at all if that is NULL. `tick` replaces the
// file's own unless it is NULL.
bool tw_settings_load(const char *path, const char *name, const char *script, const char *tick,
                      tw_settings *settings, tw_error *error);
