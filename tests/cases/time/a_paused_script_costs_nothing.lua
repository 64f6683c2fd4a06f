-- run: --for 1000000000
on("tick", function() print("never") end)
after(5, function() print("never") end)
room.pause("a_paused_script_costs_nothing.lua")
-- end 1: idle
