-- run: --inputs {dir}/inputs.jsonl
rawset(_G, "kept", true)
scope("secret").n, state.drawn = 1, math.random(1 << 40)
on("join", function(player) player.private.n = 2 end)
on("go", function() print("never") end)
every(1, function() print("never") end)
state.task = spawn(function()
  local _ <close> = setmetatable({}, { __close = function() print("never") end })
  sleep(2)
end)
-- expect 3: nil	1	2	true
-- expect 3: false	task cancelled
-- expect 3: new main
-- expect 3: other
-- fault 4: after the first wait
-- warns: dropped a task that was waiting at main.lua:9
-- end 4: idle
