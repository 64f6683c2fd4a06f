-- The benchmarks' game, written the plain way: entities under string ids, bouncing in a box.
local SIZE = 1000
local ENTITIES = room.options.entities or 50
local MOVING = room.options.moving or ENTITIES

state.entities = {}
for n = 1, ENTITIES do
  local speed = n <= MOVING and 100 or 0
  state.entities["e" .. n] = {
    x = math.random() * SIZE, y = math.random() * SIZE,
    vx = (math.random() * 2 - 1) * speed, vy = (math.random() * 2 - 1) * speed, hp = 100,
  }
end

on_input("push", function(player, push)
  local entity = state.entities["e" .. player.seat]
  entity.vx, entity.vy = push.vx, push.vy
end)

if room.options.waiting then return end

on("tick", function(dt)
  for _, entity in pairs(state.entities) do
    entity.x = entity.x + entity.vx * dt
    entity.y = entity.y + entity.vy * dt
    if entity.x < 0 or entity.x > SIZE then entity.vx = -entity.vx end
    if entity.y < 0 or entity.y > SIZE then entity.vy = -entity.vy end
  end
end)
