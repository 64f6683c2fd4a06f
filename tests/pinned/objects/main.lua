-- Everything that stock Lua lets addresses or the collector decide.
local digests = {}
state.digests = digests

local function mix(name, value)
  local digest, text = digests[name] or 0, tostring(value)
  for i = 1, #text do digest = (digest ~ text:byte(i)) * 0x100000001b3 end
  digests[name] = digest
end

local builtins = { print, math.sin, string.rep, pairs, sleep, json.encode, room.players, table.sort }
local makers = {
  function() return {} end,
  function(id) return function() return id end end,
  function() return coroutine.create(print) end,
  function() return after(1000, print) end,
  function() return builtins[math.random(#builtins)] end,
  function(id) return "key" .. id end,
  function(id) return ("long"):rep(20) .. id end,
  function(id) return id / 4 end,
}
local pool, last_id = setmetatable({}, { __mode = "k" }), 0

local function churn()
  for _ = 1, 12 do
    last_id = last_id + 1
    pool[makers[math.random(#makers)](last_id)] = last_id
  end
  for key, id in pairs(pool) do
    digests.order = (digests.order or 0) * 31 + id
    if math.random(15) == 1 then pool[key] = nil end
  end
  mix("names", next(pool, "~"))
  setmetatable({}, { __gc = function() mix("finalized", true) end })
  mix("count", collectgarbage("count"))
end

local function holes()
  local t = {}
  for _ = 1, 60 do
    t[math.random(3) == 1 and {} or math.random(16)] = math.random(4) > 1 or nil
    digests.length = (digests.length or 0) * 31 + #t
  end
end

local function ties()
  local items = {}
  for id = 1, 150 do items[id] = { id = id, rank = math.random(3) } end
  table.sort(items, function(a, b) return a.rank < b.rank end)
  for _, item in ipairs(items) do digests.ties = (digests.ties or 0) * 31 + item.id end
end

local function messages()
  for _, broken in ipairs { table.unpack, math.atan2, setmetatable, function() return {} < print end } do
    mix("messages", select(2, xpcall(broken, debug.traceback)))
  end
  mix("names", ("%p %s"):format("text" .. room.tick, coroutine.running()))
end

on("tick", function()
  churn()
  holes()
  ties()
  messages()
  if room.tick == 180 then room.finish() end
end)
