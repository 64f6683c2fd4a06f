// The part of JSON Schema that describes a game's inputs (docs/lua.md lists its keywords).
#pragma once

#include <jansson.h>

#include "base/error.h"

// Whether the schema is well formed. A keyword that would not be enforced is an error.
bool tw_schema_check(json_t *schema, tw_error *error);

// Whether a value fits a checked schema. NULL is null. The error starts with the place: "data.x".
bool tw_schema_accepts(json_t *schema, const json_t *value, tw_error *error);
