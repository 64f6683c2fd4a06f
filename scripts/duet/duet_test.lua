test("the heart keeps its beat while the frog is in the air", function(t)
  local room = t.room {}
  local function look() return room.state.display.sprites end
  local resting = look().frog.y
  room:advance(0.9)
  t.equal(look().heart.scale, 1)
  t.ok(look().frog.y < resting)
  room:advance(0.1)
  t.equal(look().heart.scale, 1.25)
  t.ok(look().frog.y < resting)
  room:advance(0.3)
  t.equal(look().frog.y, resting)
end)

test("a click blows a bubble, which is gone after two seconds", function(t)
  local room = t.room {}
  room:join("ann"):send("pointer", { x = 400, y = 300, down = true })
  room:advance(1)
  t.ok(room.state.display.sprites["bubble:1"].y < 300)
  room:advance(1.1)
  t.equal(room.state.display.sprites["bubble:1"], nil)
end)
