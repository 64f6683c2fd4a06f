// The areas of the command table, the hooks, and the reference page that is made from both.
#include "basic/commands.h"

#include <assert.h>

#include "basic/basic.h"

const tw_basic_area *const tw_basic_areas[] = {
    &tw_basic_output_area,
    &tw_basic_time_area,
    &tw_basic_task_area,
    &tw_basic_math_area,
    &tw_basic_string_area,
    &tw_basic_array_area,
    &tw_basic_json_area,
    &tw_basic_sprite_area,
    &tw_basic_text_area,
    &tw_basic_screen_area,
    &tw_basic_sound_area,
    &tw_basic_input_area,
    &tw_basic_room_area,
    &tw_basic_bot_area,
    &tw_basic_worker_area,
    &tw_basic_ignored_area,
    NULL,
};

const tw_basic_hook tw_basic_hooks[] = {
    {"start", "", "Once, after every script's top level has run up to its first wait."},
    {"stop", "", "Once, when the room ends. It cannot wait."},
    {"fixedUpdate", "dt#", "Every tick from tick 1, before collisions. Gameplay goes here."},
    {"update", "dt#", "Every tick, after collisions; on tick 0 `dt#` is 0. Drawing goes here."},
    {"onCollisionEnter", "a, b", "Two sprites began to overlap. Another script's sprite is 0."},
    {"onCollisionExit", "a, b", "Two sprites stopped overlapping."},
    {"onMessage", "name$, json$",
     "Every emitted event, and every message from a worker or its creator (named `message`). "
     "In a bot: every message to its player."},
    {"onJoin", "player$", "A player took a seat."},
    {"onLeave", "player$",
     "A player gave up its seat. `PlayerSeat` and `PlayerName` still answer, up to a wait."},
    {"onDisconnect", "player$", "A player's connection dropped; its seat is kept."},
    {"onReconnect", "player$", "A player came back."},
    {"onInput", "player$, name$, json$", "Every input from a client or a bot."},
    {NULL, NULL, NULL},
};

tw_basic_signature tw_basic_read_signature(const char *parameters) {
    tw_basic_signature signature = {0};
    bool is_optional = false;
    while (*parameters) {
        size_t length = strcspn(parameters, " ,[]");
        is_optional |= *parameters == '[';
        if (length > 0) {
            assert(signature.count < MAX_COMMAND_PARAMETERS);
            char last = parameters[length - 1];
            signature.marks[signature.count++] = (char)(strchr("#$?@*=", last) ? last : '\0');
            signature.required += !is_optional;
        }
        parameters += length > 0 ? length : 1;
    }
    return signature;
}

void tw_basic_write_usage(tw_buffer *out, const char *name, const char *parameters) {
    tw_buffer_printf(out, "%s(", name);
    for (; *parameters; parameters++) {
        if (!strchr("?@*=", *parameters)) {
            tw_buffer_add_char(out, *parameters);
        }
    }
    tw_buffer_add_char(out, ')');
}

static void write_area(tw_buffer *out, const tw_basic_area *area) {
    static const char *const results[TYPE_RECORD] = {
        [TYPE_NONE] = "",         [TYPE_INTEGER] = "integer", [TYPE_FLOAT] = "float",
        [TYPE_STRING] = "string", [TYPE_BOOLEAN] = "boolean", [TYPE_ANY] = "any",
    };
    tw_buffer_printf(out, "\n## %s\n\n%s\n\n", area->title, area->introduction);
    tw_buffer_add_text(out, "| Command | Result | |\n| --- | --- | --- |\n");
    for (const tw_basic_command *command = area->commands; command->name; command++) {
        tw_buffer_add_text(out, "| `");
        tw_basic_write_usage(out, command->name, command->parameters);
        tw_buffer_printf(out, "` | %s | %s |\n", results[command->result], command->help);
    }
}

void tw_basic_write_reference(tw_buffer *out) {
    tw_buffer_add_text(
        out,
        "# BASIC commands\n\n"
        "[basic.md](basic.md) describes the language. This page is made from the compiler's\n"
        "command table by `build/tests/unit/basic/basic_reference > docs/basic-commands.md`.\n\n"
        "A parameter whose name ends in `#` is a float, and in `$` a string. `value` is of any\n"
        "type, `task` is a task handle, and `item` and `key` have the array's own type. The rest\n"
        "are integers. Those in `[ ]` may be left out.\n");
    for (const tw_basic_area *const *area = tw_basic_areas; *area; area++) {
        write_area(out, *area);
    }
    tw_buffer_add_text(out, "\n## Hooks\n\n"
                            "The room calls a function with one of these names, unless the program "
                            "calls it itself. It may leave out its last parameters.\n\n"
                            "| Function | Runs |\n| --- | --- |\n");
    for (const tw_basic_hook *hook = tw_basic_hooks; hook->name; hook++) {
        tw_buffer_printf(out, "| `%s(%s)` | %s |\n", hook->name, hook->parameters, hook->help);
    }
}
