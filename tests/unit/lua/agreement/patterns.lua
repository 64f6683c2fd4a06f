local trial = ...
local bytes = { "a", "a", "b", "ab", "1", " ", "(", ")", "]", "^", "-", "%", "\0", "\200", "Z" }
local atoms = {
  "a", "a", "b", ".", ".", "%a", "%d", "%s", "%W", "[ab]", "[^a]", "[a-z1]", "[]]", "[^]]", "[%a-]", "[a-]",
  "*", "+", "-", "?", "a*", ".-", "b+", "a?", "(.)", "(a*)", "(%w+)", "()", "((a)b?)", "%1", "%b()", "%baa",
  "%f[%a]", "%f[^a]", "%f[%z]", "^", "$", "%%", "%]", "\0", "\200",
}
local junk = { "(", ")", "[", "]", "%", "^", "-", "a", "b", "f", "0", "2", "*", "$" }
local templates = { "x", "%0", "%1", "%2", "%%", "%", "<", "" }

local function all_matches(...)
  local found = ""
  for first, second in string.gmatch(...) do found = found .. trial.show(first, second) end
  return found
end

local function callback(first, second)
  if first == "a" then return false elseif first == "1" then return {} end
  return second or first ~= "b" and 7 or nil
end

for round = 1, 6000 do
  local subject = trial.text(bytes, 8)
  local pattern = round % 5 == 0 and trial.text(junk, 6) or trial.text(atoms, 4)
  local start = trial.pick(nil, nil, trial.between(-12, 12), math.mininteger, math.maxinteger)
  trial.call("find", string.find, subject, pattern, start, trial.pick(nil, nil, true))
  trial.call("match", string.match, subject, pattern, start)
  trial.call("gmatch", all_matches, subject, pattern, start)
  local replacement = trial.pick(trial.text(templates, 3), callback, { a = "A", b = false, 1.5 }, 4, nil)
  trial.call("gsub", string.gsub, subject, pattern, replacement, trial.pick(nil, trial.between(-1, 3)))
end

local every_byte = ""
for byte = 0, 255 do every_byte = every_byte .. string.char(byte) end
for name in every_byte:gmatch("[^bf%d]") do
  trial.call("class", string.gsub, every_byte, "%" .. name, "")
end

local long = ("ab"):rep(2000)
trial.call("long", string.gsub, long, "a", function() return "xyz" end)
for _, count in ipairs { 32, 33, 199, 200 } do
  trial.call("captures", string.match, long, ("(.)"):rep(count))
  trial.call("choices", string.match, long, (".?"):rep(count))
end
trial.call("numbers", string.gsub, 12321, 2, 9)
