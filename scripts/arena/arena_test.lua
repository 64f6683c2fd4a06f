local function body_of(room, id) return room.state.display.sprites["player:" .. id] end

test("a round starts after three seconds", function(t)
  local room = t.room { seed = 7 }
  room:join("ann")
  room:advance(2.9)
  t.equal(room.state.countdown, 1)
  room:advance(0.2)
  t.equal(room.state.phase, "playing")
end)

test("a player stops at the wall", function(t)
  local room = t.room {}
  room:join("ann"):send("move", { x = -1, y = 0 })
  room:advance(4)
  t.equal(body_of(room, "ann").x, 16)
end)

test("B adds a bot, which beats a player who stands still", function(t)
  local room = t.room {}
  local ann = room:join("ann")
  room:step(1)
  ann:send("key", { code = "KeyB", down = true })
  room:advance(60)
  t.equal(room.reason, "finished")
  t.ok(room.result.winner ~= "ann")
end)
