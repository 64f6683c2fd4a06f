-- Tests are written in Lua, whichever language the game is in.

test("catching the star scores", function(t)
  local room = t.room()
  local first = room:join("first")
  local star = room.state.star
  first:send("go", star)
  room:advance(4)
  t.ok(room.state.scores.seat1 >= 1)
  t.equal(first.view.private.target, star)
end)

test("a player who leaves takes its score along", function(t)
  local room = t.room()
  local first = room:join("first")
  room:join("second")
  first:leave()
  room:step(1)
  t.equal(room.state.scores, { seat2 = 0 })
end)

test("a bot beats a player who stands still", function(t)
  local room = t.room()
  room:join("idle")
  local bot = room:add_bot("chaser")
  room:advance(60)
  t.equal(room.result, { winner = bot.id })
end)
