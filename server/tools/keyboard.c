#include "tools/keyboard.h"

#include <string.h>

#include "base/alloc.h"

enum { COMMON_KEYS = 11 }; // the first in the table

// clang-format off
static const char *const codes[] = {
    "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "KeyW", "KeyA", "KeyS", "KeyD", "Space",
    "Enter", "Escape",

    "KeyB", "KeyC", "KeyE", "KeyF", "KeyG", "KeyH", "KeyI", "KeyJ", "KeyK", "KeyL", "KeyM", "KeyN",
    "KeyO", "KeyP", "KeyQ", "KeyR", "KeyT", "KeyU", "KeyV", "KeyX", "KeyY", "KeyZ", "Digit0",
    "Digit1", "Digit2", "Digit3", "Digit4", "Digit5", "Digit6", "Digit7", "Digit8", "Digit9",
    "Numpad0", "Numpad1", "Numpad2", "Numpad3", "Numpad4", "Numpad5", "Numpad6", "Numpad7",
    "Numpad8", "Numpad9", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10", "F11", "F12",
    "Tab", "Backspace", "ShiftLeft", "ShiftRight", "ControlLeft", "ControlRight", "AltLeft",
    "AltRight", "Insert", "Delete", "Home", "End", "PageUp", "PageDown", "Pause", "CapsLock",
    "Minus", "Equal", "Comma", "Period", "Slash", "Backslash", "Semicolon", "Quote", "Backquote",
    "BracketLeft", "BracketRight", "NumpadAdd", "NumpadSubtract", "NumpadMultiply", "NumpadDivide",
    "NumpadDecimal", "NumpadEnter",
};
// clang-format on

bool tw_keyboard_has(const char *code) {
    for (size_t i = 0; i < TW_COUNT(codes); i++) {
        if (strcmp(code, codes[i]) == 0) {
            return true;
        }
    }
    return false;
}

const char *tw_keyboard_pick(const json_t *named, tw_chance *chance) {
    size_t count = json_array_size(named);
    if (tw_chance_one_in(chance, count > 0 ? 8 : 3)) {
        return codes[tw_chance_below(chance, TW_COUNT(codes))];
    }
    return count > 0 ? json_string_value(json_array_get(named, tw_chance_below(chance, count)))
                     : codes[tw_chance_below(chance, COMMON_KEYS)];
}
