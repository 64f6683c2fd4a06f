after(0.5, function() emit("door", "open"); emit("door", "shut") end)
print(wait_for("door")) -- expect 30: true	open
print(wait_for("door", 1)) -- expect 30: true	shut
after(1, function() emit("door", "late") end)
print(wait_for("door", 1)) -- expect 90: false
-- end 90: idle
