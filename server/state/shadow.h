// A snapshot that follows a Lua table as it changes, and says what changed. Between two views most
// tables keep their keys, so their members are compared and overwritten where they lie. A table
// whose keys changed is sorted again, and keeps what lies under the keys that remain.
#pragma once

#include "state/snapshot.h"

// Start from {0}, and clear it.
typedef struct {
    tw_snapshot snapshot; // for reading
    size_t packed_bytes;  // its size when it last held nothing that was replaced
} tw_shadow;

// Makes it the shadow of an empty table.
void tw_shadow_clear(tw_shadow *shadow);
void tw_shadow_free(tw_shadow *shadow);

// Does what tw_snapshot_capture and tw_snapshot_write_patch would do. `table` is from
// lua_topointer. False, leaving it empty, if that expands past the limits.
bool tw_shadow_follow(tw_shadow *shadow, const void *table, const tw_capture_options *options,
                      tw_buffer *patch, tw_patch_result *result);
