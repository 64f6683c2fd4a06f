print("main top")
on("start", function()
  print("main start")
  on("go", function() print("main") end)
  on("go", function() print("main low") end, { priority = -1 })
  on("stop", function() print("main stop") end)
  emit("go")
end)
on("stop", function() print("urgent stop") end, { priority = 1 })
-- expect 0: main top
-- expect 0: other top
-- expect 0: main start
-- expect 0: other start
-- expect 0: other high
-- expect 0: main
-- expect 0: other
-- expect 0: main low
-- expect 0: other stop
-- expect 0: main stop
-- expect 0: urgent stop
