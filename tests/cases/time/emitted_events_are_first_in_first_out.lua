on("say", function(word)
  print(word)
  if word == "a" then emit("say", "c") end
end)
emit("say", "a")
emit("say", "b")
print((pcall(emit, "tick")), (pcall(emit, "join")))
-- expect 0: false	false
-- expect 0: a
-- expect 0: b
-- expect 0: c
