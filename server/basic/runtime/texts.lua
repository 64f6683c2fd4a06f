-- Texts that stay on the screen.
local R = ...

R.use("scene")
local scene = R.scene

-- The server has no font, so a character is taken to be half as wide as a line is high.
local CHARACTER_WIDTH = 0.5
local sides = { [0] = "left", "center", "right" }

local function place(item)
  local shown, lines, longest = item.shown, 0, 0
  for line in (item.text .. "\n"):gmatch("([^\n]*)\n") do
    lines, longest = lines + 1, math.max(longest, utf8.len(line) or #line)
  end
  shown.text, shown.align = item.text, sides[item.side]
  shown.w, shown.h = longest * item.size * CHARACTER_WIDTH, lines * item.size
  local x, y = scene.turn((1 - item.side) * shown.w / 2, shown.h / 2, item.angle)
  shown.x, shown.y = item.x + x, item.y + y
end

local function new_text(text)
  local item = scene.new_item { text = text or "", size = 20.0, side = 0 }
  item.shown.layer = 1
  place(item)
  return item
end

local texts = scene.new_pool("text", new_text)
local add = scene.add_commands("Text", texts, place)

function R.create_text_as(id, text)
  local item = new_text(text)
  id = texts:add(id, item)
  item.name = scene.name_of("text:", id)
  item.shown = scene.show(item.name, item.shown)
  return id
end

function R.CreateText(text) return R.create_text_as(nil, text) end
function R.DeleteAllText() texts:clear() end

local function setter(field)
  return function(item, value)
    item[field] = value
    place(item)
  end
end

add("Set%sString", setter("text"))
add("Set%sSize", setter("size"))
add("Set%sAlignment", function(item, side) setter("side")(item, R.Clamp(side, 0, 2)) end)
add("Set%sBold", function(item, is_bold) item.shown.bold = is_bold ~= 0 or nil end)
add("Get%sString", function(item) return item.text end)
add("Get%sAlignment", function(item) return item.side end)
add("Get%sSize", function(item) return item.size end)
add("Get%sTotalWidth", function(item) return item.shown.w end)
add("Get%sTotalHeight", function(item) return item.shown.h end)
