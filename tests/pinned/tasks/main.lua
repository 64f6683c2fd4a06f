-- Tasks, timers, events and players, with the order of everything that happens in the hash.
state.trace, state.steps = 0, 0
local running = {}

local function trace(id)
  state.trace = (state.trace * 31 + id) * 31 + room.tick
  state.steps = state.steps + 1
end

local function work(id)
  local _ <close> = setmetatable({}, { __close = function() trace(-id) end })
  for step in coroutine.wrap(function()
    for n = 1, math.random(3) do sleep(math.random() / 5); coroutine.yield(n) end
  end) do trace(id + step) end
  return id
end

local function job(id)
  return function() return work(id) end
end

local plans = {
  work,
  function(id) trace(select(2, gather(job(id), job(id + 1)))) end,
  function(id) trace(race(job(id), job(id + 1), job(id + 2))) end,
  function(id) trace(wait_for("bell", 0.1) and id or 0) end,
  function(id) after(math.random(), function() emit("bell", id) end) end,
  function(id) trace(pcall(gather, job(id), function() sleep(0.05); error({}) end) and 1 or 2) end,
  function() table.sort({ 3, 1, 2 }, function(a, b) sleep(0); trace(a); return a < b end) end,
}

on("bell", trace)
every(0.07, function() trace(7) end)

on("join", function(player)
  player.private.hand = array { math.random(52), math.random(52) }
  scope("table")[player.id] = player.seat
  player:watch("table")
end)

on_input("play", function(player, data)
  sleep(data.delay)
  table.insert(player.private.hand, data.card * math.random())
end)

on("tick", function()
  for id = 1, 8 do running[spawn(plans[math.random(#plans)], room.tick * 10 + id)] = true end
  for task in pairs(running) do
    if math.random(40) == 1 then task:cancel() end
    if task:status() ~= "running" then running[task] = nil end
  end
  if room.tick == 180 then room.finish(state.steps) end
end)
