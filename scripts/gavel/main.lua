-- A sealed-bid auction. Each lot is worth a different, secret sum to each bidder. The highest bid wins it
-- and pays the second highest. Click on the ruler to bid. All take their turn at once, through `gather`.
local looks = require "looks"

local LOTS = { "A stopped clock", "Half a map", "A jar of fog", "The spare moon", "One good sock" }
local BIDDERS, LOBBY_SECONDS, BIDDING_SECONDS = 3, 8, 15

state.profits = state.profits or {}

local function clicked_amount(player)
  while true do
    local _, pointer = player:wait_input("pointer")
    if pointer.down then return looks.amount_at(pointer.x) end
  end
end

local function sealed_bid(player)
  player.private.worth = math.random(10, 90)
  looks.ask(player)
  local _, amount = race(
    function() return clicked_amount(player) end,
    function() return select(2, player:wait_input("bid", BIDDING_SECONDS)) or 0 end)
  looks.seal(player, amount)
  return { player = player, amount = amount }
end

-- Highest first, and among equals the first to have joined. Whoever left meanwhile is out.
local function collect_bids()
  local turns, bids = {}, {}
  for index, player in ipairs(room.players()) do
    turns[index] = function() return sealed_bid(player) end
  end
  for _, bid in ipairs(gather(turns)) do
    if room.player(bid.player.id) == bid.player then bids[#bids + 1] = bid end
  end
  table.sort(bids, function(a, b) return a.amount > b.amount end)
  return bids
end

local function sell(lot)
  state.lot, state.sale = lot, nil
  looks.announce(lot, "Bids, please")
  local best, second = table.unpack(collect_bids())
  state.lot = nil
  if not best then return end
  local buyer, price = best.player, second and second.amount or 0
  state.profits[buyer.id] = state.profits[buyer.id] + buyer.private.worth - price
  state.sale = { buyer = buyer.id, price = price }
  looks.announce(lot, ("Sold to %s for %d"):format(buyer.name, price))
end

local function richest()
  local best
  for id, profit in pairs(state.profits) do
    if not best or profit > state.profits[best] then best = id end
  end
  return best
end

on("join", function(player) state.profits[player.id] = 0 end)
on("leave", function(player) state.profits[player.id] = nil end)
on("frame", looks.show_profits)

on("start", function()
  looks.announce("Gavel", "The sale is about to begin")
  wait_for("join")
  sleep(LOBBY_SECONDS)
  while #room.players() < BIDDERS do room.add_bot(#room.players() == 1 and "stingy" or "honest") end
  room.lock(true)
  for _, lot in ipairs(LOTS) do
    sell(lot)
    sleep(3)
  end
  room.finish { winner = richest(), profits = state.profits }
end)
