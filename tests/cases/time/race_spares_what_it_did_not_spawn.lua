local outside = spawn(function() sleep(1); print("outside") end)
print(race(outside, function() sleep(0.5); return "a" end, function() sleep(0.5); print("never") end))
print(pcall(race, outside, function() error("lost", 0) end))
-- expect 30: 2	a
-- expect 30: false	lost
-- expect 60: outside
