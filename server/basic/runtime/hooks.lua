-- Connects a program's hooks to the room's events.
local R, host = ...

local function on_player(event)
  return function(hook)
    on(event, function(player) hook(player.id) end)
  end
end

-- A sprite that is not this script's has the id 0.
local function on_collision(event)
  return function(hook)
    R.use("sprites")
    R.wants_collisions = true
    on(event, function(_, _, name_a, name_b)
      local a, b = R.sprite_id(name_a), R.sprite_id(name_b)
      if a ~= 0 or b ~= 0 then hook(a, b) end
    end)
  end
end

local connectors = {
  start = function(hook) on("start", hook) end,
  stop = function(hook) on("stop", hook) end,
  fixedUpdate = function(hook) on("tick", hook) end,
  update = function(hook)
    on(me and "tick" or "frame", function(dt)
      R.renew_frame()
      hook(dt)
    end)
  end,
  onMessage = function(hook)
    host.on_every_event(function(name, data) hook(name, host.encode(data)) end)
  end,
}

local game_connectors = {
  onCollisionEnter = on_collision("collision_enter"),
  onCollisionExit = on_collision("collision_exit"),
  onJoin = on_player("join"),
  -- Its seat is free already, but the hook will want to know which that was.
  onLeave = function(hook)
    on("leave", function(player)
      R.leaver = { player = player, tick = room.tick }
      hook(player.id)
      R.leaver = nil
    end)
  end,
  onDisconnect = on_player("disconnect"),
  onReconnect = on_player("reconnect"),
  onInput = function(hook)
    host.on_every_input(function(name, player, data) hook(player.id, name, host.encode(data)) end)
  end,
}

function R.hook(name, hook)
  if me and not connectors[name] then R.fail("a bot cannot have the hook %s", name) end
  local connect = connectors[name] or game_connectors[name]
  connect(hook)
end
