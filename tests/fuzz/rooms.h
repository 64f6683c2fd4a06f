// Recorded rooms of the game in game/, for the targets that feed records to one.
#pragma once

#include "record/driver.h"

tw_driver *start_room(void);

// Ends the room, requires that its recording replays to the same end, and frees it.
void end_and_replay(tw_driver *driver);
