-- run: --ticks 1
sprite(2, { collider = "box" })
sprite(1, { collider = "box", x = 100 })
on("frame", function(dt) if dt > 0 then print("frame") end end)
on("collision_enter", function(_, _, a, b) print(a + b) end)
on("tick", function() sprite(1).x = 31; print("tick") end)
-- expect 1: tick
-- expect 1: 3
-- expect 1: frame
