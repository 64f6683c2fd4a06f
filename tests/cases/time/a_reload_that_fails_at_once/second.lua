state.written = true
on("tick", function() print("never") end)
on("reload", function() print("never") end)
spawn(print, "never")
after(0, function() print("never") end)
error("too soon")
