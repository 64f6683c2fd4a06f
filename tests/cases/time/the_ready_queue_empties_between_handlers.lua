after(0, function()
  spawn(function() spawn(print, "grandchild"); print("child 1") end)
  spawn(print, "child 2")
  print("timer 1")
end)
after(0, function() print("timer 2") end)
-- expect 1: timer 1
-- expect 1: child 1
-- expect 1: child 2
-- expect 1: grandchild
-- expect 1: timer 2
