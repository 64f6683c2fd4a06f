-- run: --ticks 2
on("tick", function() error("tick " .. room.tick) end)
on("tick", function() print("next handler") end)
error("top level")
-- fault 0: a_failing_handler_is_called_again.lua:4: top level
-- fault 1: tick 1
-- expect 1: next handler
-- fault 2: tick 2
-- expect 2: next handler
