-- Stays in its longest suit, and keeps its eights for last. Like a client, it sees only its own hand.
local cards = require "cards"

local function worth(card, hand)
  if cards.rank(card) == "8" then return 0 end
  local same_suit = 0
  for _, other in ipairs(hand) do
    if cards.suit(other) == cards.suit(card) then same_suit = same_suit + 1 end
  end
  return same_suit
end

every(0.9, function()
  if view.state.turn ~= me.id then return end
  local hand = view.private.hand
  local choices = cards.playable(hand, view.state.top)
  table.sort(choices, function(a, b) return worth(a, hand) > worth(b, hand) end)
  if choices[1] then send("play", { card = choices[1] }) else send("draw") end
end)
