local function again() spawn(again) end
on("again", function() emit("again") end)
after(1, function() emit("again") end)
after(2, again)
after(3, function() print("alive") end)
-- fault 60: instruction
-- fault 120: instruction
-- expect 180: alive
