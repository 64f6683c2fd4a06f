local second
after(1, function() second:cancel(); second:cancel(); print("first") end)
second = after(1, function() print("never") end)
after(100, function() print("never") end):cancel()
-- expect 60: first
-- end 60: idle
