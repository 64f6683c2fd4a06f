local function dealt(t)
  local room = t.room { seed = 3 }
  local ann, bob = room:join("ann"), room:join("bob")
  room:advance(3.2)
  return room, ann, bob
end

test("nobody is sent another's cards, or the deck", function(t)
  local room, ann, bob = dealt(t)
  t.equal(room.state.counts, { ann = 5, bob = 5 })
  local seen = json.encode(ann.view)
  for _, hidden in ipairs { bob.view.private.hand, room:scope("secret").deck } do
    for _, card in ipairs(hidden) do t.ok(not seen:find('"' .. card, 1, true)) end
  end
  t.ok(seen:find('"' .. ann.view.private.hand[1], 1, true))
end)

test("a move out of turn, or with another's card, is refused", function(t)
  local room, ann, bob = dealt(t)
  bob:send("draw", {})
  ann:send("play", { card = bob.view.private.hand[1] })
  room:advance(0.1)
  t.equal(room.state.counts, { ann = 5, bob = 5 })
  t.equal(bob.messages[1].data.reason, "it is not your turn")
  t.equal(ann.messages[1].data.reason, "you cannot play that card")
end)

test("a click on the deck draws, and so does dawdling", function(t)
  local room, ann = dealt(t)
  ann:send("pointer", { x = 335, y = 280, down = true })
  room:advance(0.1)
  t.equal(room.state.counts, { ann = 6, bob = 5 })
  room:advance(20)
  t.equal(room.state.counts, { ann = 6, bob = 6 })
end)

test("the last player at the table wins", function(t)
  local room, ann = dealt(t)
  ann:leave()
  room:advance(0.1)
  t.equal(room.result, { winner = "bob" })
end)

test("bots play until a hand is empty", function(t)
  local room = t.room {}
  room:add_bot("careful")
  room:add_bot("hasty")
  room:advance(300)
  t.equal(room.state.counts[room.result.winner], 0)
end)
