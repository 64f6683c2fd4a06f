local sleeper = spawn(sleep, math.huge)
local waits = {
  function() sleep_ticks(99) end,
  function() wait_for("never", 50) end,
  function() sleeper:await() end,
  function() race(sleeper) end,
}
for i, wait in ipairs(waits) do waits[i] = spawn(function() print(i, pcall(wait)) end) end
sleep(0)
for _, task in ipairs(waits) do task:cancel() end
-- expect 1: 1	false	task cancelled
-- expect 1: 2	false	task cancelled
-- expect 1: 3	false	task cancelled
-- expect 1: 4	false	task cancelled
-- end 1: idle
