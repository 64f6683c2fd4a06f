-- run: --ticks 1
spawn(error, "unseen")
on("frame", function(dt) if dt > 0 then print("goes on") end end)
-- fault 0: unseen
-- expect 1: goes on
