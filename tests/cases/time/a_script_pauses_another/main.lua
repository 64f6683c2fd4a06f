-- run: --ticks 13
state.job = spawn(sleep, 0.5)
sleep(0.1)
room.pause("worker.lua")
sleep(0.4)
emit("poke")
sleep(0.5)
room.resume("worker.lua")
-- expect 1: tick
-- expect 11: job done
-- expect 11: every
-- expect 11: tick
-- expect 12: every
-- expect 12: tick
-- expect 13: tick
