local second
on("go", function()
  print("first")
  second:off()
  on("go", function() print("added") end, { priority = -1 })
end)
second = on("go", function() print("never") end)
local third
third = on("go", function() third:off(); print("third") end)
emit("go")
sleep(0)
emit("go")
-- expect 0: first
-- expect 0: third
-- expect 1: first
-- expect 1: added
