on("reload", function() print("never") end)
on("go", function() print("other") end)
print(pcall(state.task.await, state.task))
