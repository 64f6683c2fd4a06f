// Random values that fit a schema. They lean towards where bugs live: the ends of a range, and the
// game's own literals.
#pragma once

#include "tools/chance.h"
#include "tools/literals.h"

// A new reference. It fits unless the schema contradicts itself.
json_t *tw_sample(json_t *schema, const tw_literals *literals, tw_chance *chance);
