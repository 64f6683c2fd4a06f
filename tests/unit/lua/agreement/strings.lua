local trial = ...
local letters = { "a", "B", " ", "\0", "é", "€", "\255" }
local specifiers = { "%d", "%5d", "%-5s", "%s", "%.2s", "%q", "%x", "%.3f", "%g", "%a", "%c", "%%", "%", "%y", "|" }
local named = setmetatable({}, { __tostring = function() return "named" end })

local function position()
  return trial.pick(nil, trial.between(-9, 9), trial.between(-9, 9), math.mininteger, math.maxinteger)
end

local function value()
  return trial.pick(trial.between(0, 200), trial.between(-999, 999) / 8, "12", "word", named, true, nil)
end

for _ = 1, 1000 do
  local text = trial.text(letters, 6)
  trial.call("rep", string.rep, text, trial.between(-1, 40), trial.pick(nil, "", ", "))
  trial.call("format", string.format, trial.text(specifiers, 3), value(), value(), value())
  trial.call("sub", string.sub, text, position(), position())
  trial.call("byte", string.byte, text, position(), position())
  trial.call("upper", string.upper, text)
  trial.call("pack", string.pack, trial.pick("i2", ">d", "f", "s1", "z"), value())
  trial.call("unpack", string.unpack, trial.pick("i2", "s1", "z"), text, position())
  trial.call("len", utf8.len, text, position(), position())
  trial.call("offset", utf8.offset, text, trial.between(-4, 4), position())
  trial.call("codepoint", utf8.codepoint, text, position(), position())
  trial.call("tostring", tostring, value())
  trial.call("tonumber", tonumber, trial.text({ "1", "0x", ".", "e", "-", " ", "f" }, 4), trial.pick(nil, 16))
end
trial.call("rep", string.rep, "ab", math.maxinteger)

local function run(...)
  return assert(load(...))(3)
end
local function reader(...)
  local pieces = { ... }
  return function() return table.remove(pieces, 1) end
end
trial.call("load", run, "return ... + x", "name", "t", { x = 4 })
trial.call("load", run, "return x", "name", "t", nil)
trial.call("load", run, "return 1", "name", "b")
trial.call("load", run, reader("return ", 1, "2", "", "3"))
trial.call("load", run, reader("return ", {}))
trial.call("load", load, "x =")
trial.call("load", load, "x =", "=named")
