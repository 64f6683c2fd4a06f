-- The scene's size and colour, the view, and shapes that last for one frame.
local R, host = ...

R.use("scene")
local scene = R.scene

local function window_size(side)
  local window = type(state.display) == "table" and state.display.window
  return R.to_integer(type(window) == "table" and window[side] or host[side])
end

function R.SetVirtualResolution(width, height)
  if width < 1 or height < 1 then R.fail("a resolution must be at least 1 by 1") end
  local window = scene.part("window")
  window.width, window.height = width, height
  scene.has_resolution = true
end

function R.GetVirtualWidth() return window_size("width") end
function R.GetVirtualHeight() return window_size("height") end
function R.GetScreenBoundsLeft() return 0.0 end
function R.GetScreenBoundsTop() return 0.0 end
function R.GetScreenBoundsRight() return R.GetVirtualWidth() + 0.0 end
function R.GetScreenBoundsBottom() return R.GetVirtualHeight() + 0.0 end
function R.SetClearColor(...) scene.part("window").background = scene.hex_color(...) end
function R.SetWindowTitle(title) scene.part("window").title = title end
function R.SetErrorMode(mode) scene.error_mode = mode end

function R.SetFolder(folder)
  folder = folder == "" and "" or scene.path_of(folder .. "/"):gsub("/+", "/")
  scene.folder = folder == "media/" and "" or folder
end

-- The view -----------------------------------------------------------------------------------------

local offset_x, offset_y, zoom, zooms_about_centre = 0.0, 0.0, 1.0, false

-- The point of the scene that is at the top left of the screen.
local function corner()
  local inset = zooms_about_centre and (1 - 1 / zoom) / 2 or 0
  return offset_x + inset * R.GetVirtualWidth(), offset_y + inset * R.GetVirtualHeight()
end

local function aim_camera()
  local camera = scene.part("camera")
  camera.zoom, camera.x, camera.y = zoom, corner()
end

function R.SetViewOffset(x, y)
  offset_x, offset_y = x, y
  aim_camera()
end

function R.SetViewZoom(factor)
  zoom = factor > 0 and factor or R.fail("the zoom must be above 0")
  aim_camera()
end

function R.SetViewZoomMode(mode)
  zooms_about_centre = mode ~= 0
  aim_camera()
end

function R.GetViewOffsetX() return offset_x end
function R.GetViewOffsetY() return offset_y end
function R.GetViewZoom() return zoom end
function R.ScreenToWorldX(x) return corner() + x / zoom end
function R.ScreenToWorldY(y) return select(2, corner()) + y / zoom end
function R.WorldToScreenX(x) return (x - corner()) * zoom end
function R.WorldToScreenY(y) return (y - select(2, corner())) * zoom end

-- Shapes -------------------------------------------------------------------------------------------

-- In front of depth 0, which is layer 10.
local LAYER, ELLIPSE_SIDES = 11, 32
local drawn, drawn_on = 0, nil

function R.renew_shapes()
  if drawn_on == room.tick then return end
  for index = 1, drawn do scene.hide(scene.name_of("shape:", index)) end
  drawn, drawn_on = 0, room.tick
end

local function draw(shape, x, y, width, height, color, rotation)
  R.renew_shapes()
  drawn = drawn + 1
  scene.show(scene.name_of("shape:", drawn), {
    shape = shape, x = x, y = y, w = math.abs(width), h = math.abs(height), rotation = rotation,
    tint = scene.hex_color(R.GetColorRed(color), R.GetColorGreen(color), R.GetColorBlue(color)),
    layer = LAYER, fixed = true,
  })
end

function R.DrawLine(x1, y1, x2, y2, color)
  local across, down = x2 - x1, y2 - y1
  draw("rect", (x1 + x2) / 2, (y1 + y2) / 2, math.sqrt(across * across + down * down), 1, color,
    R.ATan2(down, across))
end

function R.draw_line_rgb(x1, y1, x2, y2, ...)
  R.DrawLine(x1, y1, x2, y2, R.MakeColor(...))
end

function R.DrawBox(x1, y1, x2, y2, color, _, _, _, is_filled)
  if is_filled ~= 0 then return draw("rect", (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1, color) end
  R.DrawLine(x1, y1, x2, y1, color)
  R.DrawLine(x2, y1, x2, y2, color)
  R.DrawLine(x2, y2, x1, y2, color)
  R.DrawLine(x1, y2, x1, y1, color)
end

function R.DrawEllipse(x, y, radius_x, radius_y, color, _, is_filled)
  if is_filled ~= 0 then return draw("circle", x, y, 2 * radius_x, 2 * radius_y, color) end
  for side = 1, ELLIPSE_SIDES do
    local from, to = (side - 1) * 360 / ELLIPSE_SIDES, side * 360 / ELLIPSE_SIDES
    R.DrawLine(x + radius_x * R.Cos(from), y + radius_y * R.Sin(from),
      x + radius_x * R.Cos(to), y + radius_y * R.Sin(to), color)
  end
end
