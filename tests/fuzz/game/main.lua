-- Puts whatever it is sent wherever a view can show it.
on("join", function(player)
  state[player.id] = { name = player.name, data = player.data }
  player:watch("team")
end)

on("leave", function(player) state[player.id] = nil end)
on("note", function(data) state.note = data end)

on_input("any", function(player, data)
  player.private.before, state.last = state.last, data
  scope("team").copy = json.decode(json.encode(data))
  player:send("echo", data)
end)

-- This fails unless the schema has done its work.
on_input("move", function(_, data)
  assert(data.x >= -1 and data.x <= 1 and (data.turns or 0) >= 0 and (data.turns or 0) % 1 == 0)
  assert(utf8.len(data.word or "") <= 4 and #(data.path or {}) <= 3)
  assert(data.gait == nil or data.gait == "walk" or data.gait == 2 or data.gait[1] == 1)
  for _, step in pairs(data.path or {}) do assert(type(step) == "boolean") end
  state.move = data
end)

on_input("key", function(player, data) state.key = player:key_down(data.code) end)
on_input("pointer", function(player) state.pointer = { player:pointer() } end)
