-- Mathematics and random numbers. Angles are in degrees.
local R = ...

local floor, rad, deg, random = math.floor, math.rad, math.deg, math.random

R.Abs, R.Sqrt, R.Exp, R.Min, R.Max, R.Mod = math.abs, math.sqrt, math.exp, math.min, math.max, R.modulo
R.SinRad, R.CosRad, R.TanRad = math.sin, math.cos, math.tan
R.ASinRad, R.ACosRad, R.ATanRad, R.ATan2Rad = math.asin, math.acos, math.atan, math.atan

-- math.floor and math.ceil give a float back when it does not fit, which R.round then refuses.
local function whole(x)
  return math.type(x) == "integer" and x or R.round(x)
end

function R.Floor(x) return whole(floor(x)) end
function R.Ceil(x) return whole(math.ceil(x)) end
function R.Trunc(x) return x < 0 and R.Ceil(x) or R.Floor(x) end

function R.Round(x)
  local toward_zero = R.Trunc(x)
  return math.abs(x - toward_zero) >= 0.5 and toward_zero + R.Sgn(x) or toward_zero
end

function R.Sgn(x) return x > 0 and 1 or x < 0 and -1 or 0 end
function R.Clamp(x, low, high) return math.max(low, math.min(x, high)) end
function R.Lerp(a, b, t) return a + (b - a) * t end
function R.Pow(x, y) return x ^ y end
function R.Log10(x) return math.log(x, 10) end
function R.WrapValue(angle) return angle % 360 end

-- So that Sin(180) is 0, and not the sine of the float nearest to pi.
local exact_sines = { [0] = 0.0, [30] = 0.5, [90] = 1.0, [150] = 0.5, [180] = 0.0, [210] = -0.5,
  [270] = -1.0, [330] = -0.5 }

function R.Sin(angle)
  return exact_sines[angle % 360] or math.sin(rad(math.fmod(angle, 360)))
end

function R.Cos(angle)
  return exact_sines[(angle + 90) % 360] or math.cos(rad(math.fmod(angle, 360)))
end

function R.Tan(angle)
  local turn = angle % 180
  return turn == 45 and 1.0 or turn == 135 and -1.0 or R.Sin(angle) / R.Cos(angle)
end

function R.ASin(x) return deg(math.asin(x)) end
function R.ACos(x) return deg(math.acos(x)) end
function R.ATan(x) return deg(math.atan(x)) end
function R.ATan2(y, x) return deg(math.atan(y, x)) end
function R.ATanFull(x, y) return deg(math.atan(x, 0 - y)) % 360 end
function R.ATanFullRad(x, y) return rad(R.ATanFull(x, y)) end

function R.Random(from, to)
  if not from then return random(0, 65535) end
  return from <= to and random(from, to) or random(to, from)
end

function R.Random2(from, to)
  return R.Random(from or -0x80000000, to or 0x7fffffff)
end

function R.Rnd(highest) return R.Random(0, highest) end
function R.RandomFloat() return random() end
function R.RandomSign(value) return random(2) == 1 and value or -value end

-- Seeding from the clock is a habit that would make every room alike, since all start at 0.
function R.SetRandomSeed(seed)
  if R.clock_was_read_on == room.tick and (seed == room.time_ms or math.abs(seed - room.time) < 1) then
    math.randomseed()
  else
    math.randomseed(seed)
  end
end

function R.MakeColor(red, green, blue, alpha)
  local function byte(value) return R.Clamp(value, 0, 255) end
  return byte(alpha or 255) << 24 | byte(blue) << 16 | byte(green) << 8 | byte(red)
end

function R.GetColorRed(color) return color & 255 end
function R.GetColorGreen(color) return color >> 8 & 255 end
function R.GetColorBlue(color) return color >> 16 & 255 end
