-- Plays the first card that fits.
local cards = require "cards"

every(0.9, function()
  if view.state.turn ~= me.id then return end
  local card = cards.playable(view.private.hand, view.state.top)[1]
  if card then send("play", { card = card }) else send("draw") end
end)
