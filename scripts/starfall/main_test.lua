local function basket(room)
  return room.state.display.sprites["main.bas:100001"]
end

local function lowest_star(room)
  local lowest
  for _, star in pairs(room.state.display.sprites) do
    if star.w == 20 and star.y < basket(room).y and star.y > (lowest and lowest.y or -100) then lowest = star end
  end
  return lowest
end

test("a round that is left alone ends, and waits for the next", function(t)
  local room = t.room()
  room:join("idle"):send("key", { code = "Space", down = true })
  room:advance(60)
  t.ok(room.state.best)
  t.equal(lowest_star(room), nil)
end)

test("following the stars catches them", function(t)
  local room = t.room()
  local player = room:join("keen")
  for _ = 1, 100 do
    player:send("pointer", { x = (lowest_star(room) or basket(room)).x, y = 0, down = true })
    room:advance(0.1)
  end
  t.ok(tonumber(room.state.display.text[1]:match("Score (%d+)")) >= 3)
end)
