-- run: --tick 16ms
spawn(function() sleep_ticks(2); print("two ticks") end)
spawn(function() sleep(0.032); print("32 ms") end)
spawn(function() sleep(0.031); print("31 ms") end)
spawn(function() sleep_ticks(1); sleep(0); print("zero") end)
-- expect 2: zero
-- expect 2: 31 ms
-- expect 2: two ticks
-- expect 2: 32 ms
