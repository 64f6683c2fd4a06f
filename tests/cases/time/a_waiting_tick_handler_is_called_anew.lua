-- run: --ticks 3
on("tick", function(dt)
  local began = room.tick
  sleep(2 * dt)
  print("from " .. began)
end)
-- expect 3: from 1
