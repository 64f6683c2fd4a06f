-- Every bit of every math function, and the text that numbers and dates turn into.
local digests = {}
state.digests = digests

local function mix(name, text)
  local digest = digests[name] or 0
  for i = 1, #text do digest = (digest ~ text:byte(i)) * 0x100000001b3 end
  digests[name] = digest
end

local function mix_bits(name, number)
  local digest = (digests[name] or 0) ~ string.unpack("<i8", string.pack("<d", number))
  digests[name] = (digest ~ digest >> 32) * 0x100000001b3
end

local edges = { 0.0, -0.0, 1, -1, 0.5, 2, 10, math.pi, 1e-310, 1e22, 1e300, math.huge, -math.huge, 0 / 0 }
local unary = { "sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "log10", "sqrt", "sinh", "cosh",
  "tanh", "deg", "rad", "abs" }

local function number()
  local kind = math.random(20)
  if kind == 1 then return edges[math.random(#edges)] end
  return (math.random() * 2 - 1) * (kind < 10 and 1 or 10 ^ math.random(-3, kind))
end

local function arithmetic(x, y)
  for _, name in ipairs(unary) do mix_bits(name, math[name](x)) end
  mix_bits("atan2", math.atan(x, y))
  mix_bits("log_base", math.log(math.abs(x), math.abs(y)))
  mix_bits("power", math.abs(x) ^ y + x ^ 3 + x ^ -2)
  mix_bits("operators", x * y + x / (y + 0.0) - x % (y + 0.0) + x // (y + 0.0))
  mix_bits("fmod", math.fmod(x, y + 0.0))
end

local function text(x)
  mix("tostring", x .. tostring(-x) .. table.concat { x, math.sqrt(x) })
  mix("format", ("%g %.3f %a %q %10.4e %s"):format(x, x, x, x, x, x))
  mix("pack", string.pack("f>d", x, math.log(x)))
  mix("tonumber", tostring(tonumber(("%.17g"):format(x))))
  mix("date", os.date("%c %x %p %Z %z %G-%V", math.random(-(1 << 33), 1 << 33)))
  mix("time", tostring(os.time { year = math.random(1900, 2100), month = math.random(12), day = 31 }))
end

local words = { "a", "B", "b", "Z", "é", "e", "ä", "_", "10", "9" }
table.sort(words)
state.letters = table.concat(words, " "):upper() .. ("éa1"):gsub("%a", "x")

on("tick", function()
  if room.tick == 100 then math.randomseed(42) elseif room.tick == 140 then math.randomseed(os.time()) end
  for _ = 1, 60 do arithmetic(number(), number()) end
  for _ = 1, 4 do text(number()) end
  state.clock = os.clock()
  if room.tick == 180 then room.finish() end
end)
