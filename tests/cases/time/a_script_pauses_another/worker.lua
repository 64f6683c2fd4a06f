on("tick", function() print("tick") end)
on("poke", function() print("never") end)
every(0.3, function() print("every") end)
state.job:await()
state.job = nil
print("job done")
