-- run: --inputs {dir}/inputs.jsonl --ticks 2
on("join", function(player) print("join " .. player.id) end)
on("news", function(n) emit("echo"); print("news " .. n) end)
on("echo", function() print("echo") end)
on_input("jump", function(player) print("jump", player:key_pressed("Space")) end)
on("tick", function() if room.tick == 2 then print("tick") end end)
sleep_ticks(2)
print("timer", room.player("a"):key_down("Space"))
-- expect 1: join a
-- expect 2: timer	true
-- expect 2: jump	true
-- expect 2: news 7
-- expect 2: join b
-- expect 2: tick
-- expect 2: echo
