local task = spawn(function()
  local _, problem = xpcall(sleep, debug.traceback, 1)
  print("cleaned up")
  error(problem)
end)
sleep(0)
task:cancel()
-- expect 1: cleaned up
