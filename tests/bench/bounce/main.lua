-- The benchmarks' game, written the plain way: entities under string ids, bouncing in a box.
local SIZE = 1000

state.entities = {}
for n = 1, 50 do
  state.entities["e" .. n] = {
    x = math.random() * SIZE, y = math.random() * SIZE,
    vx = math.random() * 200 - 100, vy = math.random() * 200 - 100, hp = 100,
  }
end

on_input("push", function(player, push)
  local entity = state.entities["e" .. player.seat]
  entity.vx, entity.vy = push.vx, push.vy
end)

on("tick", function(dt)
  for _, entity in pairs(state.entities) do
    entity.x = entity.x + entity.vx * dt
    entity.y = entity.y + entity.vy * dt
    if entity.x < 0 or entity.x > SIZE then entity.vx = -entity.vx end
    if entity.y < 0 or entity.y > SIZE then entity.vy = -entity.vy end
  end
end)
