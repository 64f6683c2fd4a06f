#include "rooms.h"

#include "fuzz.h"
#include "record/replay.h"

tw_driver *start_room(void) {
    static tw_game *game;
    tw_error error;
    game = game ? game : tw_game_open(GAME_FOLDER, NULL, &error);
    REQUIRE(game, "%s", error.message);
    tw_driver *driver =
        tw_driver_start(&(tw_driver_config){.game = game, .seed = "1", .records = true}, &error);
    REQUIRE(driver, "%s", error.message);
    return driver;
}

void end_and_replay(tw_driver *driver) {
    if (tw_room_end_reason(tw_driver_room(driver)) == TW_END_NONE) {
        tw_driver_close(driver, TW_END_CLOSED);
    }
    tw_error error = {"it stops before its end"};
    tw_buffer *recording = tw_driver_lines(driver);
    tw_replay *replay = tw_replay_open("recording", &(tw_replay_config){.text = recording}, &error);
    tw_replay_status status = replay ? TW_REPLAY_RAN : TW_REPLAY_DAMAGED;
    while (status == TW_REPLAY_RAN) {
        status = tw_replay_next(replay, TW_NEVER, &error);
    }
    REQUIRE(status == TW_REPLAY_ENDED, "%s\n%s", error.message, tw_buffer_text(recording));
    REQUIRE(tw_room_faults(tw_driver_room(tw_replay_driver(replay))) ==
                tw_room_faults(tw_driver_room(driver)),
            "%s", tw_buffer_text(recording));
    tw_replay_free(replay);
    tw_driver_free(driver);
}
