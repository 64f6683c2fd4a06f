local task = spawn(function()
  pcall(sleep, 1)
  error("broken clean-up")
end)
sleep(0)
task:cancel()
-- fault 1: broken clean-up
