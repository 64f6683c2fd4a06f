local slow = setmetatable({}, { __index = function(_, key) sleep(0.5); return key end })
local function deep(n) return n == 0 and slow.bottom or (select(2, pcall(deep, n - 1))) end
print(deep(20)) -- expect 30: bottom
local task
task = spawn(function() return pcall(task.await, task) end)
print(task:await()) -- expect 30: false	a task cannot wait for itself
