every(1, function() send("move", { speed = math.random(9) }) end)
