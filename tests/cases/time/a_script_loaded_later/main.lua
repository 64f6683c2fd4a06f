on("start", function() print("main start") end)
on("hello", function() print("hello") end)
sleep(1)
room.load("guest.lua")
print("asked")
sleep(0)
print("timer")
sleep(0)
room.unload("guest.lua")
sleep(1)
room.load("absent.lua")
-- expect 0: main start
-- expect 10: asked
-- expect 11: guest top at 1100
-- expect 11: guest start
-- expect 11: guest frame 0.0
-- expect 11: hello
-- expect 11: timer
-- expect 11: guest frame 0.1
-- expect 12: guest frame 0.1
-- fault 22: absent.lua
-- end 22: idle
