on("tick", function() if room.tick == 1 then print("other") end end)
