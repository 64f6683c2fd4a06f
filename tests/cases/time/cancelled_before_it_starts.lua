local task = spawn(function()
  print("first step")
  print(pcall(sleep, 1))
  print(pcall(wait_for, "anything"))
  print(pcall(gather, function() print("never") end))
  return "no result"
end)
task:cancel()
print(task:status(), pcall(task.await, task))
sleep(0)
print(task:status(), task:result())
-- expect 0: cancelled	false	task cancelled
-- expect 0: first step
-- expect 0: false	task cancelled
-- expect 0: false	task cancelled
-- expect 0: false	task cancelled
-- expect 1: cancelled	nil
-- end 1: idle
