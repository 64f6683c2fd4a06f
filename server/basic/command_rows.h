// Shorthand for the files that hold the command table.
#pragma once

#include "basic/commands.h"

#define DO(name, parameters, help)                                                                 \
    { name, parameters, TYPE_NONE, 0, help, NULL }
#define GET(type, name, parameters, help)                                                          \
    { name, parameters, TYPE_##type, 0, help, NULL }
#define PURE(type, name, parameters, help)                                                         \
    { name, parameters, TYPE_##type, COMMAND_PURE, help, NULL }
#define IGNORED(name, parameters)                                                                  \
    { name, parameters, TYPE_NONE, COMMAND_IGNORED, "", NULL }
#define LAST_ROW                                                                                   \
    { NULL, NULL, TYPE_NONE, 0, NULL, NULL }

// Another name for the command `function`.
#define SAME(type, name, parameters, function)                                                     \
    { name, parameters, TYPE_##type, 0, "The same as `" function "`.", function }
