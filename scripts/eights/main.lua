-- A shedding game for two to four: the first to play their last card wins.
-- A hand is in its player's `private`, and the deck in a scope that nobody watches, so no client is
-- ever sent a card that it should not know. Click a card, or send `play` {card} or `draw`.
local cards = require "cards"
local looks = require "looks"

local HAND_SIZE, TURN_SECONDS, MOST_TURNS = 5, 20, 300
local secret = scope("secret")
local news = ""

local function tell(text)
  news = text or news
  looks.draw(news)
end

local function deal(player, count)
  local hand = player.private.hand
  for _ = 1, count do
    if #secret.deck == 0 then secret.deck, secret.played = cards.shuffle(secret.played), array {} end
    hand[#hand + 1] = table.remove(secret.deck)
  end
  state.counts[player.id] = #hand
end

local function position_in(hand, card)
  for index, held in ipairs(hand) do
    if held == card then return index end
  end
end

-- With no card, the move is to draw.
local function offer_move(player, card)
  if state.turn ~= player.id then return player:send("refused", { reason = "it is not your turn" }) end
  if card and not (position_in(player.private.hand, card) and cards.fits(card, state.top)) then
    return player:send("refused", { reason = "you cannot play that card" })
  end
  state.turn = nil
  emit("move", card)
end

on_input("play", function(player, move) offer_move(player, move.card) end)
on_input("draw", function(player) offer_move(player) end)

local was_down = {}
on_input("pointer", function(player, pointer)
  local is_click = pointer.down and not was_down[player.id]
  was_down[player.id] = pointer.down or nil
  if is_click and state.phase == "waiting" then return emit("wants_bot") end
  local target = is_click and looks.pointed_at(player.private.hand or {}, pointer)
  if target then offer_move(player, target ~= "deck" and target or nil) end
end)

on("wants_bot", function()
  if #room.players() == 1 then room.add_bot("careful") end
end)
on("join", function() tell() end)
on("disconnect", function(player) player:set_bot("careful") end)
on("reconnect", function(player) player:set_bot(nil) end)
on("leave", function(player)
  state.counts[player.id] = nil
  if state.turn == player.id then emit("move") end
  tell()
end)

local function player_after(seat)
  local players = room.players()
  table.sort(players, function(a, b) return (a.seat - seat - 1) % 4 < (b.seat - seat - 1) % 4 end)
  return players[1]
end

local function take_turn(player)
  state.turn = player.id
  tell()
  local _, card = wait_for("move", TURN_SECONDS)
  state.turn = nil
  if not state.counts[player.id] then return end -- the player has left
  play_sound("card.wav")
  if not card then
    deal(player, 1)
    return tell(player.name .. " draws a card")
  end
  table.insert(secret.played, state.top)
  state.top = table.remove(player.private.hand, position_in(player.private.hand, card))
  state.counts[player.id] = #player.private.hand
  if cards.rank(card) ~= "2" then return tell(player.name .. " plays") end
  deal(player_after(player.seat), 2)
  tell(player_after(player.seat).name .. " has to draw two")
end

local function wait_for_players()
  state.phase, state.counts, state.top, state.turn = "waiting", map {}, nil, nil
  room.lock(false)
  repeat
    tell("Waiting for a second player. Click to play a bot.")
    while #room.players() < 2 do wait_for("join") end
    for n = 3, 1, -1 do
      tell(("Dealing in %d…"):format(n))
      sleep(1)
    end
  until #room.players() >= 2
  room.lock(true)
end

local function play()
  secret.deck, secret.played = cards.new_deck(), array {}
  state.phase, state.top, news = "playing", table.remove(secret.deck), ""
  for _, player in ipairs(room.players()) do
    player.private.hand = array {}
    deal(player, HAND_SIZE)
  end
  local seat = 0
  for _ = 1, MOST_TURNS do
    if #room.players() < 2 then return end
    local player = player_after(seat)
    seat = player.seat
    take_turn(player)
    if state.counts[player.id] == 0 then return end
  end
end

wait_for_players()
play()

local players = room.players()
table.sort(players, function(a, b) return state.counts[a.id] < state.counts[b.id] end)
local winner = players[1]
state.phase = "over"
tell(winner and winner.name .. " wins")
room.finish { winner = winner and winner.id }
