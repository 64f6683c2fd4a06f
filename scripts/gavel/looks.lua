-- What the viewer draws. A bidder's ruler is in its `private`, so that nobody else is sent the bid.
local looks = {}

local RULER_LEFT, RULER_WIDTH, RULER_Y = 100, 600, 440
local GOLD, PAPER, WOOD = "#f2d08a", "#efe6d5", "#4a3d2c"

local function x_of(amount) return RULER_LEFT + RULER_WIDTH * amount / 100 end

function looks.amount_at(x)
  return math.max(0, math.min(100, math.floor((x - RULER_LEFT) * 100 / RULER_WIDTH + 0.5)))
end

function looks.announce(title, line)
  sprite("title", { text = title, x = 400, y = 200, h = 56, bold = true, tint = GOLD })
  sprite("line", { text = line, x = 400, y = 270, h = 28, tint = PAPER })
end

local function mark(player, name, amount, y, words)
  sprite(name, { x = x_of(amount), y = RULER_Y, w = 6, h = 52, tint = GOLD, layer = 1 }, player.private)
  sprite(name .. " label", { text = words:format(amount), x = x_of(amount), y = y, tint = PAPER }, player.private)
end

function looks.ask(player)
  player.private.display = nil
  sprite("ruler", { x = x_of(50), y = RULER_Y, w = RULER_WIDTH, h = 36, radius = 8, tint = WOOD }, player.private)
  mark(player, "worth", player.private.worth, RULER_Y - 46, "Worth %d to you")
end

function looks.seal(player, amount) mark(player, "bid", amount, RULER_Y + 46, "You bid %d") end

function looks.show_profits()
  for _, player in ipairs(room.players()) do
    draw_text(("%s: %+d"):format(player.name, state.profits[player.id] or 0))
  end
end

return looks
