-- What sprites, texts, shapes and sounds share: ids, files, colours and entries of the display.
local R, host = ...

local scene = { folder = "" }
R.scene = scene

-- Above any id that a program is likely to choose.
local FIRST_ID = 100001

-- Clients draw a layer in the order of its names, so 10 must sort after 2.
function scene.name_of(kind, id)
  return ("%s:%s%06d"):format(host.script, kind, id)
end

local Pool = {}
Pool.__index = Pool

-- The things of one kind, by id. `stand_in` makes one to use for a missing id, if that is no error.
function scene.new_pool(kind, stand_in)
  return setmetatable({ kind = kind, stand_in = stand_in, items = {}, next_id = FIRST_ID }, Pool)
end

local IGNORE, WARN, MOST_WARNINGS = 0, 1, 10
local warned, warning_count = {}, 0

-- What SetErrorMode said, or else what SetVirtualResolution implies: AppGameKit goes on after such
-- errors, and its programs lean on that.
function scene.complain(format, ...)
  local mode = scene.error_mode or (scene.has_resolution and WARN)
  if not mode or mode > WARN then R.fail(format, ...) end
  if mode <= IGNORE or warning_count == MOST_WARNINGS then return end
  local message = format:format(...)
  if not warned[message] then
    warned[message], warning_count = true, warning_count + 1
    host.warn(message .. " (SetErrorMode(2) makes this an error)")
  end
end

function Pool:get(id)
  return self.items[id] or scene.complain("there is no %s %d", self.kind, id) or self.stand_in()
end

function Pool:exists(id)
  return self.items[id] and 1 or 0
end

-- With no id, it takes a free one.
function Pool:add(id, item)
  while not id do
    id = not self.items[self.next_id] and self.next_id
    self.next_id = self.next_id + 1
  end
  if id < 0 then R.fail("an id cannot be negative, as %d is", id) end
  if self.items[id] then
    scene.complain("%s %d exists already", self.kind, id)
    self:remove(id)
  end
  item.id, self.items[id] = id, item
  return id
end

function Pool:remove(id)
  local item = self.items[id]
  if item and item.name then scene.hide(item.name) end
  self.items[id] = nil
end

function Pool:clear()
  for id in pairs(self.items) do self:remove(id) end
end

local own = host.own_sprites()

-- Always a new table: during a reload the name may still be the old version's.
function scene.show(name, properties)
  remove_sprite(name)
  own[name] = sprite(name, properties)
  return own[name]
end

function scene.hide(name)
  remove_sprite(name)
  own[name] = nil
end

-- A table of the display other than its sprites.
function scene.part(key)
  if type(state.display) ~= "table" then state.display = {} end
  if type(state.display[key]) ~= "table" then state.display[key] = {} end
  return state.display[key]
end

-- Programs of this family keep their files in media/, which is assets/ here.
function scene.path_of(file)
  file = file:gsub("\\", "/")
  return ((file:find("^/") and file or scene.folder .. file):gsub("^/media/", ""):gsub("^/", ""))
end

local function byte(part)
  return part < 0 and 0 or part > 255 and 255 or part
end

function scene.hex_color(red, green, blue)
  return ("#%02x%02x%02x"):format(byte(red), byte(green), byte(blue))
end

-- Changes the parts that are given.
function scene.paint(item, red, green, blue, alpha)
  if red or green or blue then
    item.red, item.green, item.blue = byte(red or item.red), byte(green or item.green), byte(blue or item.blue)
    item.shown.tint = scene.hex_color(item.red, item.green, item.blue)
  end
  if alpha then
    item.alpha = byte(alpha)
    item.shown.alpha = item.alpha / 255
  end
end

function scene.new_item(item)
  item.x, item.y, item.angle = 0.0, 0.0, 0.0
  item.red, item.green, item.blue, item.alpha = 255, 255, 255, 255
  item.shown = {}
  return item
end

-- A vector turned clockwise on the screen.
function scene.turn(x, y, degrees)
  if degrees == 0 then return x, y end
  local sin, cos = R.Sin(degrees), R.Cos(degrees)
  return x * cos - y * sin, x * sin + y * cos
end

function scene.covers(item, x, y)
  local shown = item.shown
  x, y = scene.turn(x - shown.x, y - shown.y, -item.angle)
  if item.is_round then return x * x + y * y <= (math.min(shown.w, shown.h) / 2) ^ 2 end
  return math.abs(x) <= shown.w / 2 and math.abs(y) <= shown.h / 2
end

-- The commands that sprites and texts have alike, such as SetSpriteX and SetTextX. `place` brings
-- an item's entry up to date with its position and angle.
function scene.add_commands(noun, pool, place)
  local function add(name, command)
    R[name:format(noun)] = function(id, ...) return command(pool:get(id), ...) end
  end
  local function move(item, x, y)
    item.x, item.y = x or item.x, y or item.y
    place(item)
  end
  add("Set%sPosition", move)
  add("Set%sX", move)
  add("Set%sY", function(item, y) move(item, nil, y) end)
  add("Get%sX", function(item) return item.x end)
  add("Get%sY", function(item) return item.y end)
  add("Set%sAngle", function(item, degrees)
    item.angle = degrees % 360
    item.shown.rotation = item.angle
    place(item)
  end)
  add("Set%sColor", scene.paint)
  add("Set%sColorAlpha", function(item, alpha) scene.paint(item, nil, nil, nil, alpha) end)
  add("Set%sColorRed", scene.paint)
  add("Set%sColorGreen", function(item, green) scene.paint(item, nil, green) end)
  add("Set%sColorBlue", function(item, blue) scene.paint(item, nil, nil, blue) end)
  for command, field in pairs {
    Angle = "angle", ColorRed = "red", ColorGreen = "green", ColorBlue = "blue", ColorAlpha = "alpha",
  } do
    add("Get%s" .. command, function(item) return item[field] end)
  end
  add("Get%sDepth", function(item) return R.to_integer(10 - (item.shown.layer or 0)) end)
  add("Set%sDepth", function(item, depth) item.shown.layer = 10 - depth end)
  add("Set%sVisible", function(item, is_visible) item.shown.visible = is_visible ~= 0 end)
  add("Get%sVisible", function(item) return item.shown.visible == false and 0 or 1 end)
  add("Fix%sToScreen", function(item, is_fixed) item.shown.fixed = is_fixed ~= 0 or nil end)
  add("Get%sHitTest", function(item, x, y) return scene.covers(item, x, y) and 1 or 0 end)
  R["Delete" .. noun] = function(id) pool:remove(id) end
  R["Get" .. noun .. "Exists"] = function(id) return pool:exists(id) end
  return add
end

R.use("math")
