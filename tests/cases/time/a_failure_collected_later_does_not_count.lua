local awaited, read = spawn(error, "one"), spawn(error, "two")
sleep(1)
print(pcall(awaited.await, awaited))
print(read:status())
local in_time = spawn(error, "three")
gather(function() end)
print(in_time:status())
-- fault 0: one
-- fault 0: two
-- expect 60: false	one
-- expect 60: failed
-- expect 60: failed
-- exit: 0
