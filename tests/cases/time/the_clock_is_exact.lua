-- run: --tick 32hz
print(room.tick, room.time, room.time_ms, room.dt) -- expect 0: 0	0.0	0	0.03125
sleep_ticks(3)
print(room.tick, room.time, room.time_ms) -- expect 3: 3	0.09375	93
print((pcall(function() room.tick = 0 end))) -- luacheck: ignore 122
-- expect 3: false
