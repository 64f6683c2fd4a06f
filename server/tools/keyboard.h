// The keys that a random player can press, by their KeyboardEvent.code.
#pragma once

#include <jansson.h>

#include "tools/chance.h"

bool tw_keyboard_has(const char *code);

// Mostly one of `named`, an array of codes, or a key that games commonly use if that is empty. But
// any key has its chance: a game may compute its codes, and BASIC knows keys only by number.
const char *tw_keyboard_pick(const json_t *named, tw_chance *chance);
