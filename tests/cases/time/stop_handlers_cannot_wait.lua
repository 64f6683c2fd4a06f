on("stop", function() print("last") end)
on("stop", function() sleep(0); print("never") end)
after(0.5, function() room.finish("done"); print("the tick goes on") end)
after(0.5, function() print("to its end") end)
after(0.6, function() print("never") end)
-- expect 30: the tick goes on
-- expect 30: to its end
-- fault 30: cannot wait
-- expect 30: last
-- end 30: finished
