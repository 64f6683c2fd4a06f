local trial = ...

local function position()
  return trial.pick(trial.between(-1, 10), trial.between(1, 5), trial.between(1, 5), math.mininteger)
end

local function proxy_of(list)
  return setmetatable({}, { __index = list, __newindex = list, __len = function() return #list end })
end

local function descending(a, b)
  return a > b
end

local function try(name, ...)
  local list = {}
  for i = 1, trial.between(0, 8) do list[i] = trial.between(1, 20) end
  trial.call(name, table[name], trial.pick(list, proxy_of(list)), ...)
  trial.note(table.unpack(list, -2, 22))
end

for _ = 1, 500 do
  try("insert", "x")
  try("insert", position(), "x")
  try("remove", trial.pick(nil, position()))
  try("move", trial.between(-1, 6), trial.between(-1, 9), trial.pick(position(), math.maxinteger))
  try("concat", trial.pick(nil, "", "--"), trial.pick(nil, position()), trial.pick(nil, position()))
  try("unpack", trial.between(-1, 4), trial.pick(nil, position()))
  try("sort", trial.pick(nil, descending, "not a function"))
end
try("insert")
try("insert", 1, 2, 3)
try("move", math.mininteger, 1, 1)
trial.call("concat", table.concat, "text")
trial.call("concat", table.concat, { [math.maxinteger] = "z" }, ",", math.maxinteger, math.maxinteger)
trial.call("sort", table.sort, { 1, "a" })
trial.note(table.unpack(table.move({ 1, 2, 3 }, 1, 3, 2, { 9 })))

for size = 0, 130 do
  local words, count = {}, 0
  for i = 1, size do words[i] = trial.text({ "a", "b", "\0", "\200" }, 4) end
  table.sort(words)
  for _ in pairs(words) do count = count + 1 end
  trial.note(#words, count, table.concat(words, " "))
end
