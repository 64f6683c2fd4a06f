sleep(-5)
print("negative") -- expect 1: negative
sleep_ticks(-1)
sleep_ticks(0)
print("zero ticks") -- expect 3: zero ticks
for _, bad in ipairs { 0 / 0, "1", {}, true } do assert(not pcall(sleep, bad) and not pcall(after, bad, print)) end
assert(not pcall(sleep) and not pcall(sleep_ticks, 1.5))
after(math.huge, function() print("never") end)
spawn(function() sleep_ticks(math.maxinteger); print("never") end)
spawn(function() sleep(1e300); print("never") end)
sleep(math.huge)
print("never")
-- end 3: idle
