-- Images and sprites. BASIC places a sprite by its corner and the display by its centre, so each
-- sprite keeps its own measures, and `shown`, its entry in the display, follows them.
local R, host = ...

R.use("scene")
local scene = R.scene

-- Images -----------------------------------------------------------------------------------------

local BLANK = { id = 0, width = 10.0, height = 10.0 }
local images = scene.new_pool("image", function() return BLANK end)

local function image_of(id)
  return id == 0 and BLANK or images:get(id)
end

function R.load_image_as(id, file)
  local path = scene.path_of(file)
  local width, height = host.image_size(path)
  if not width then scene.complain("cannot load the image assets/%s: it is missing, or is not an image", path) end
  return images:add(id, { path = width and path, width = width or 32.0, height = height or 32.0 })
end

function R.color_image_as(id, ...)
  return images:add(id, { color = { ... }, width = 1.0, height = 1.0 })
end

function R.LoadImage(file) return R.load_image_as(nil, file) end
function R.CreateImageColor(...) return R.color_image_as(nil, ...) end
function R.DeleteImage(id) images:remove(id) end
function R.DeleteAllImages() images:clear() end
function R.GetImageExists(id) return images:exists(id) end
function R.GetImageWidth(id) return image_of(id).width end
function R.GetImageHeight(id) return image_of(id).height end

-- Sprites ----------------------------------------------------------------------------------------

-- The point that a sprite turns about is kept as fractions of its size.
local function place(item)
  local shown = item.shown
  local width, height = item.width * item.scale_x, item.height * item.scale_y
  local x, y = scene.turn((0.5 - item.pivot_x) * width, (0.5 - item.pivot_y) * height, item.angle)
  shown.x, shown.y = item.x + item.pivot_x * width + x, item.y + item.pivot_y * height + y
  shown.w, shown.h = math.abs(width), math.abs(height)
end

local function set_image(item, image)
  item.image = image
  item.shown.image, item.shown.shape = image.path, not image.path and "rect" or nil
  if image.color then scene.paint(item, table.unpack(image.color)) end
end

local function new_sprite(image)
  local item = scene.new_item { width = image.width, height = image.height, scale_x = 1.0, scale_y = 1.0,
    pivot_x = 0.5, pivot_y = 0.5, group = 0, frame = 1, frame_count = 0 }
  item.shown.collider = R.wants_collisions and "box" or nil
  set_image(item, image)
  place(item)
  return item
end

local sprites = scene.new_pool("sprite", function() return new_sprite(BLANK) end)
local add = scene.add_commands("Sprite", sprites, place)
local prefix = host.script .. ":"

local function show(id, item)
  id = sprites:add(id, item)
  item.name = scene.name_of("", id)
  item.shown = scene.show(item.name, item.shown)
  return id
end

function R.sprite_id(name)
  local id = type(name) == "string" and name:sub(1, #prefix) == prefix and tonumber(name:sub(#prefix + 1))
  return id or 0
end

function R.create_sprite_as(id, image) return show(id, new_sprite(image_of(image))) end
function R.load_sprite_as(id, file) return R.create_sprite_as(id, R.LoadImage(file)) end
function R.CreateSprite(image) return R.create_sprite_as(nil, image) end
function R.LoadSprite(file) return R.load_sprite_as(nil, file) end
function R.CloneSprite(original) return R.clone_sprite_as(nil, original) end
function R.DeleteAllSprites() sprites:clear() end

local function width_of(item) return item.width * item.scale_x end
local function height_of(item) return item.height * item.scale_y end
local function pivot_x_of(item) return item.x + item.pivot_x * width_of(item) end
local function pivot_y_of(item) return item.y + item.pivot_y * height_of(item) end

local function place_pivot(item, x, y)
  item.x, item.y = x - item.pivot_x * width_of(item), y - item.pivot_y * height_of(item)
  place(item)
end

local function set_size(item, width, height)
  local natural_width = item.shown.frame_w or item.image.width
  local natural_height = item.shown.frame_h or item.image.height
  if width < 0 then width = height < 0 and natural_width or height * natural_width / natural_height end
  item.width, item.height = width + 0.0, height < 0 and width * natural_height / natural_width or height
  item.scale_x, item.scale_y = 1.0, 1.0
  place(item)
end

add("Set%sImage", function(item, image) set_image(item, image_of(image)) end)
add("Get%sImageID", function(item) return item.image.id end)
add("Get%sWidth", width_of)
add("Get%sHeight", height_of)
add("Get%sXByOffset", pivot_x_of)
add("Get%sYByOffset", pivot_y_of)
add("Set%sPositionByOffset", place_pivot)
add("Set%sSize", function(item, width, height)
  item.has_size = width >= 0 or height >= 0
  set_size(item, width, height)
end)
add("Set%sOffset", function(item, x, y)
  item.pivot_x = width_of(item) ~= 0 and x / width_of(item) or 0.0
  item.pivot_y = height_of(item) ~= 0 and y / height_of(item) or 0.0
  place(item)
end)
add("Set%sScale", function(item, x, y)
  item.scale_x, item.scale_y = x, y
  place(item)
end)
add("Set%sScaleByOffset", function(item, x, y)
  local pivot_x, pivot_y = pivot_x_of(item), pivot_y_of(item)
  item.scale_x, item.scale_y = x, y
  place_pivot(item, pivot_x, pivot_y)
end)
add("Set%sFlip", function(item, across, down)
  item.shown.flip_x, item.shown.flip_y = across ~= 0 or nil, down ~= 0 or nil
end)
add("Get%sFlippedH", function(item) return item.shown.flip_x and 1 or 0 end)
add("Get%sFlippedV", function(item) return item.shown.flip_y and 1 or 0 end)
add("Get%sOffsetX", function(item) return item.pivot_x * width_of(item) end)
add("Get%sOffsetY", function(item) return item.pivot_y * height_of(item) end)
add("Get%sAngleRad", function(item) return math.rad(item.angle) end)
function R.SetSpriteAngleRad(id, radians) R.SetSpriteAngle(id, math.deg(radians)) end
add("Set%sGroup", function(item, group) item.group = group end)

for command, field in pairs {
  CurrentFrame = "frame", FrameCount = "frame_count", Group = "group", ScaleX = "scale_x", ScaleY = "scale_y",
} do
  add("Get%s" .. command, function(item) return item[field] end)
end

-- Collisions -------------------------------------------------------------------------------------

add("Set%sShape", function(item, shape)
  item.is_round = shape == 1
  item.shown.collider = item.is_round and "circle" or "box"
end)

local function overlaps(item, ...)
  local shown = item.shown
  return host.overlap(shown.x, shown.y, shown.w, shown.h, item.angle, item.is_round, ...) and 1 or 0
end

add("Get%sCollision", function(item, id)
  local other = sprites:get(id)
  local shown = other.shown
  return overlaps(item, shown.x, shown.y, shown.w, shown.h, other.angle, other.is_round)
end)
add("Get%sInBox", function(item, x1, y1, x2, y2)
  return overlaps(item, (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1, 0, false)
end)
add("Get%sInCircle", function(item, x, y, radius)
  return overlaps(item, x, y, 2 * radius, 2 * radius, 0, true)
end)

function R.GetSpriteHitGroup(group, x, y)
  local front, front_layer = 0, -math.huge
  for id, item in pairs(sprites.items) do
    local layer = item.shown.layer or 0
    if layer >= front_layer and item.shown.visible ~= false and item.group == (group or item.group)
      and scene.covers(item, x, y) then
      front, front_layer = id, layer
    end
  end
  return front
end

function R.GetSpriteHit(x, y) return R.GetSpriteHitGroup(nil, x, y) end

-- Animation --------------------------------------------------------------------------------------

local function show_frame(item, frame)
  item.frame = frame
  if item.frames then set_image(item, item.frames[frame]) else item.shown.frame = frame end
end

local function clear_frames(item)
  item.frames, item.frame, item.frame_count, item.fps, item.is_playing = nil, 1, 0, nil, false
  item.shown.frame, item.shown.frame_w, item.shown.frame_h = nil, nil, nil
end

-- Progress is counted from the tick that it began on, so that no rounding adds up.
local function restart_clock(item)
  item.since_tick, item.since_frame = room.tick, item.frame
end

local function advance(item)
  local direction, count = item.first <= item.last and 1 or -1, math.abs(item.last - item.first) + 1
  local steps = (item.since_frame - item.first) * direction
    + R.Floor((room.tick - item.since_tick) * room.dt * item.fps + 1e-9)
  item.is_playing = item.loops or steps < count
  show_frame(item, item.first + direction * (item.is_playing and steps % count or count - 1))
end

local function usable_rate(fps)
  return fps > 0 and math.min(fps, 1e6) or 0
end

local playing, animator = {}, nil

-- The handler exists only while something plays, so that a still room costs nothing.
local function animate()
  for id, item in pairs(playing) do
    if item.is_playing and sprites.items[id] == item then advance(item) else playing[id] = nil end
  end
  if not next(playing) then
    animator:off()
    animator = nil
  end
end

local function resume(item)
  item.is_playing = item.fps ~= nil and item.frame_count > 0
  if item.is_playing then
    restart_clock(item)
    playing[item.id] = item
    animator = animator or on("tick", animate)
  end
end

add("Clear%sAnimationFrames", clear_frames)
add("Set%sAnimation", function(item, width, height, count)
  if width < 1 or height < 1 or count < 1 then R.fail("an animation's size and count must be above 0") end
  clear_frames(item)
  item.frame_count, item.shown.frame_w, item.shown.frame_h = count, width, height
  show_frame(item, 1)
  if not item.has_size then set_size(item, -1, -1) end
end)
add("Add%sAnimationFrame", function(item, image)
  local frames = item.frames and table.move(item.frames, 1, #item.frames, 1, {}) or {}
  frames[#frames + 1] = image_of(image)
  if #frames == 1 then clear_frames(item) end
  item.frames, item.frame_count = frames, #frames
  show_frame(item, item.frame)
  if #frames == 1 and not item.has_size then set_size(item, -1, -1) end
end)
add("Set%sFrame", function(item, frame)
  if frame < 1 or (item.frame_count > 0 and frame > item.frame_count) then
    return scene.complain("the sprite has no frame %d", frame)
  end
  show_frame(item, frame)
  restart_clock(item)
end)
add("Play%s", function(item, fps, loops, first, last)
  if item.frame_count == 0 then return end
  item.fps, item.loops = usable_rate(fps or 10), loops ~= 0
  item.first = R.Clamp(first or 1, 1, item.frame_count)
  item.last = last and last > 0 and math.min(last, item.frame_count) or item.frame_count
  show_frame(item, item.first)
  resume(item)
end)
add("Set%sSpeed", function(item, fps)
  item.fps = item.fps and usable_rate(fps)
  restart_clock(item)
end)
add("Stop%s", function(item) item.is_playing = false end)
add("Resume%s", resume)
add("Get%sPlaying", function(item) return item.is_playing and 1 or 0 end)

function R.clone_sprite_as(id, original)
  local item = {}
  for field, value in pairs(sprites:get(original)) do item[field] = value end
  id = show(id, item)
  if item.is_playing then resume(item) end
  return id
end
