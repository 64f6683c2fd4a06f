print(rawget(_G, "kept"), scope("secret").n, room.player("a").private.n, math.random(1 << 40) ~= state.drawn)
state.task, state.drawn = nil, nil
on("go", function() print("new main") end)
sleep(0)
error("after the first wait")
