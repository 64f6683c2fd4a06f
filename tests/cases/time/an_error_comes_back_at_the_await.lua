local reason = { code = 7 }
local task = spawn(function() sleep(0.1); error(reason) end)
local _, raised = pcall(task.await, task)
print(raised == reason, task:status()) -- expect 6: true	failed
