local outside = spawn(function() sleep(1); print("outside") end)
local parent = spawn(gather, outside, function() sleep(0.5); print("never") end)
sleep(0.1)
parent:cancel()
-- expect 60: outside
