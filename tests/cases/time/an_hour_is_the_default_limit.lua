every(1800, function() print("chime") end)
-- expect 108000: chime
-- expect 216000: chime
-- end 216000: limit
-- warns: an hour of game time
