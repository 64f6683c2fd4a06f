local text = json.encode { ("x"):rep(100000) }
after(1, function() for _ = 1, 5000 do json.decode(text) end end)
after(2, function() for _ = 1, 5000 do json.encode(text) end end)
-- fault 60: instruction
-- fault 120: instruction
