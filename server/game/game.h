// A game: its settings, and its files as they were when first read. To see later edits, open it
// again. A game is counted by reference, and any thread may use it.
#pragma once

#include "game/settings.h"

typedef struct tw_game tw_game;

// Opens a folder, its game.json, or a single script. `tick` replaces the game's own unless NULL.
tw_game *tw_game_open(const char *path, const char *tick, tw_error *error);

// A game with no folder, from the settings in a recording's header.
tw_game *tw_game_from_settings(json_t *settings, tw_error *error);

tw_game *tw_game_retain(tw_game *game);
void tw_game_release(tw_game *game);

const tw_settings *tw_game_settings(const tw_game *game);

// The absolute path of its folder, or NULL.
const char *tw_game_folder(const tw_game *game);

// A new reference to the entry (base/file_entry.h) of a path in the folder of a tw_game.
// A path that leads out of the folder, by a link too, is a missing file.
json_t *tw_game_fetch(void *context, const char *path);

// A new array of every path that has been fetched, missing ones included.
json_t *tw_game_fetched_paths(tw_game *game);
