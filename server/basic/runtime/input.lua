-- Keys and pointers. Without a player's id, these look at every player.
local R, host = ...

-- A browser's keyCode, to the keys (KeyboardEvent.code) that give it on a US keyboard.
local keys = {
  [8] = { "Backspace" }, [9] = { "Tab" }, [13] = { "Enter", "NumpadEnter" },
  [16] = { "ShiftLeft", "ShiftRight" }, [17] = { "ControlLeft", "ControlRight" },
  [18] = { "AltLeft", "AltRight" }, [19] = { "Pause" }, [20] = { "CapsLock" }, [27] = { "Escape" },
  [91] = { "MetaLeft" }, [92] = { "MetaRight" }, [93] = { "ContextMenu" }, [144] = { "NumLock" },
  [145] = { "ScrollLock" },
}

local function add_run(first, names)
  for name in names:gmatch("%S+") do
    keys[first], first = { name }, first + 1
  end
end

add_run(32, "Space PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown")
add_run(44, "PrintScreen Insert Delete")
add_run(106, "NumpadMultiply NumpadAdd NumpadComma NumpadSubtract NumpadDecimal NumpadDivide")
add_run(186, "Semicolon Equal Comma Minus Period Slash Backquote")
add_run(219, "BracketLeft Backslash BracketRight Quote")
for code = 65, 90 do keys[code] = { "Key" .. string.char(code) } end
for number = 1, 12 do keys[111 + number] = { "F" .. number } end
for digit = 0, 9 do
  keys[48 + digit], keys[96 + digit] = { "Digit" .. digit }, { "Numpad" .. digit }
end

-- As host.button answers.
local DOWN, PRESSED, RELEASED = 1, 2, 3

local function pointer_is(what, player)
  return select(what, host.button(nil, player)) and 1 or 0
end

local function key_is(what, code, player)
  for _, name in ipairs(keys[code] or {}) do
    if select(what, host.button(name, player)) then return 1 end
  end
  return 0
end

function R.GetPointerState(player) return pointer_is(DOWN, player) end
function R.GetPointerPressed(player) return pointer_is(PRESSED, player) end
function R.GetPointerReleased(player) return pointer_is(RELEASED, player) end
function R.GetPointerX(player) return (host.pointer(player)) end
function R.GetPointerY(player) return select(2, host.pointer(player)) end
function R.GetRawKeyState(code, player) return key_is(DOWN, code, player) end
function R.GetRawKeyPressed(code, player) return key_is(PRESSED, code, player) end
function R.GetRawKeyReleased(code, player) return key_is(RELEASED, code, player) end

local function either_is_down(arrow, letter, player)
  return key_is(DOWN, arrow, player) | key_is(DOWN, letter, player)
end

function R.GetDirectionX(player)
  return either_is_down(39, 68, player) - either_is_down(37, 65, player) + 0.0
end

function R.GetDirectionY(player)
  return either_is_down(40, 83, player) - either_is_down(38, 87, player) + 0.0
end

function R.GetKeyboardExists() return 1 end
function R.GetMouseExists() return 1 end
function R.GetMultiTouchExists() return 0 end
