-- run: --tick 100ms --ticks 2
every(0.01, function() print("fast") end)
every(0, function() print("zero") end)
-- expect 1: zero
-- expect 1: fast
-- expect 2: zero
-- expect 2: fast
