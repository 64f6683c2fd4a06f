// The room as a whole, for checking: its hash and its state.
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "room/outputs.h"
#include "room/view.h"

// An aborted room reads as empty.
static bool capture(tw_room *room, int reference, const char *name, tw_snapshot *snapshot) {
    if (tw_end_is_abort(room->end_reason)) {
        tw_snapshot_clear(snapshot);
        return true;
    }
    tw_capture_options options = {
        .kind_of = tw_table_mark, .precision = -1, .is_collection = reference != room->state};
    tw_push_ref(room->L, reference);
    bool fitted = tw_snapshot_capture(snapshot, room->L, -1, &options);
    lua_pop(room->L, 1);
    tw_room_warn_left_out(room, snapshot, name);
    return fitted;
}

bool tw_room_hash(tw_room *room, char hash[TW_HASH_SIZE]) {
    tw_snapshot parts[3] = {{0}};
    bool fitted = capture(room, room->state, "state", &parts[0]) &&
                  capture(room, room->privates, "private", &parts[1]) &&
                  capture(room, room->scopes, "scopes", &parts[2]);
    if (fitted) {
        snprintf(hash, TW_HASH_SIZE, "%016" PRIx64, tw_snapshot_hash(parts, TW_COUNT(parts)));
    }
    for (size_t i = 0; i < TW_COUNT(parts); i++) {
        tw_snapshot_free(&parts[i]);
    }
    return fitted;
}

bool tw_room_write_state(tw_room *room, tw_buffer *out) {
    tw_snapshot state = {0};
    bool fitted = capture(room, room->state, "state", &state);
    tw_snapshot_write(&state, out);
    tw_snapshot_free(&state);
    return fitted;
}
