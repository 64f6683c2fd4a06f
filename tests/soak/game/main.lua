-- Uses a little of everything that a room allocates, and keeps a bounded amount of it.
state.runners = state.runners or {}
state.chat = state.chat or array {}
state.edition = 0

on("start", function() room.add_bot("walker") end)

on("join", function(player)
  state.runners[player.id] = { x = 0, speed = 1, moves = 0 }
  player.private.card = math.random(52)
  player:watch("team" .. player.seat % 2)
  player:wait_input("move", 5)
  player:send("hello", { seat = player.seat })
end)

on("leave", function(player) state.runners[player.id] = nil end)

on_input("move", function(player, data)
  local runner = state.runners[player.id]
  runner.speed, runner.moves = data.speed, runner.moves + 1
  scope("team" .. player.seat % 2).last = player.id
  if data.say then
    table.insert(state.chat, data.say)
    if #state.chat > 8 then table.remove(state.chat, 1) end
    room.broadcast("said", data.say)
  end
end)

on("tick", function(dt)
  for _, runner in pairs(state.runners) do runner.x = (runner.x + runner.speed * dt) % 100 end
end)

every(2, function()
  gather(function() sleep(0.5) end, function() state.wind = math.random() end)
end)

on("finish", function() room.finish { wind = state.wind } end)
