-- Runs for the nearest coin.

local function offset_to_nearest_coin(sprites, body)
  local best_x, best_y, best = 0, 0, math.huge
  for _, coin in pairs(sprites) do
    if coin.coin then
      local x, y = coin.x - body.x, coin.y - body.y
      if x * x + y * y < best then best_x, best_y, best = x, y, x * x + y * y end
    end
  end
  return best_x, best_y
end

every(0.1, function()
  local sprites = view.state.display.sprites
  local x, y = offset_to_nearest_coin(sprites, sprites["player:" .. me.id])
  local longest = math.max(1, math.abs(x), math.abs(y))
  send("move", { x = x / longest, y = y / longest })
end)
