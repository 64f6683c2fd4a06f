// How one turn of a task ended. The scheduler decides who runs; whoever runs the coroutine for it
// reports back with one of these.
#pragma once

typedef enum {
    TW_OUTCOME_RETURNED,  // its results are all that the coroutine's stack holds
    TW_OUTCOME_SUSPENDED, // it waits
    TW_OUTCOME_FAILED,    // a failure is on top of the main thread's stack
    TW_OUTCOME_OVERRAN,   // the same, but its script's budget ended it: never touch it again
    TW_OUTCOME_ABORTED,   // the room is out of memory or time: no more code may run
} tw_outcome;

// A failure is a Lua table with these slots.
enum {
    TW_FAILURE_VALUE = 1, // what was raised
    TW_FAILURE_TEXT,      // the same as a string, for the log
    TW_FAILURE_FILE,      // the innermost script file on the stack, or nil
    TW_FAILURE_LINE,      // the line in that file, or nil
    TW_FAILURE_TRACEBACK, // a string
};
