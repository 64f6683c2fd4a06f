-- What every BASIC program needs: values, errors, output and time. This chunk is a script's top
-- level. It builds R, which the compiled program calls, and runs the program.
--
-- An integer is always a Lua integer and a float a Lua float, so each command returns the kind that
-- its row in the command table states. `host` holds the room's private functions.
local host, program = ...

local R = { NULL = {}, RAN_OFF = {} }
local NULL = R.NULL
local type, math_type, tointeger, format = type, math.type, math.tointeger, string.format

local loaded = {}

local closed_to_bots = { input = true, room = true, screen = true, sound = true, sprites = true, texts = true }

-- Other modules add to R when a program first needs them.
function R.use(module)
  if not loaded[module] and not (me and closed_to_bots[module]) then
    loaded[module] = true
    host.module(module .. ".lua")(R, host)
  end
end

if me then
  setmetatable(R, { __index = function(_, name)
    if name:find("^%u") then R.fail("a bot cannot use %s: it has only GetView and SendInput", name) end
  end })
end

function R.ignore() end

local function fail(message, ...)
  host.raise(format(message, ...))
end
R.fail = fail

-- Values -----------------------------------------------------------------------------------------

local function float_text(x)
  local whole = tointeger(x)
  if whole then return format("%d", whole) end
  return x ~= x and "nan" or format("%.15g", x)
end

local function text_of(value)
  local kind = math_type(value) or type(value)
  if kind == "string" then return value end
  if kind == "float" then return float_text(value) end
  if kind == "table" then return value == NULL and "NULL" or host.encode(value) end
  return kind == "userdata" and "task" or tostring(value)
end
R.text_of = text_of

local kind_names = {
  number = "a number", string = "a string", boolean = "a boolean", userdata = "a task handle",
}

function R.mismatch(wanted, value)
  fail("expected %s, but the value is %s", wanted,
    value == NULL and "NULL" or kind_names[type(value)] or "an array or a record")
end

-- Past 2^52 every float is whole. Below it, adding 2^52 rounds, with ties to even.
local function round(x)
  local shift = x < 0 and -0x1p52 or 0x1p52
  return tointeger(x / shift < 1 and x + shift - shift or x)
    or fail("%s does not fit in an integer", float_text(x))
end
R.round = round

local function to_number(value)
  if type(value) == "number" then return value end
  if value == NULL or value == false then return 0 end
  return value == true and 1 or R.mismatch("a number", value)
end
R.to_number = to_number

function R.to_integer(value)
  value = to_number(value)
  return math_type(value) == "integer" and value or round(value)
end

function R.to_float(value)
  return to_number(value) + 0.0
end

function R.to_boolean(value)
  return value and value ~= NULL and value ~= 0 and value ~= ""
end

function R.to_string(value)
  if value == NULL then return "" end
  local kind = type(value)
  return (kind == "string" or kind == "table") and text_of(value) or R.mismatch("a string", value)
end

function R.to_task(value)
  return (value == NULL or host.is_task(value)) and value or fail("BASIC value is not a task handle")
end

function R.to_task_or_null(value)
  return value == 0 and NULL or R.to_task(value)
end

R.types = {
  integer = { zero = 0, convert = R.to_integer },
  float = { zero = 0.0, convert = R.to_float },
  boolean = { zero = false, convert = R.to_boolean },
  string = { zero = "", convert = R.to_string },
  task = { zero = NULL, convert = R.to_task },
  any = { zero = 0, convert = function(value) return value end },
}

function R.new_types(count)
  local types = {}
  for id = 1, count do types[id] = {} end
  if count > 0 then R.use("aggregates") end
  return types
end

-- Operators --------------------------------------------------------------------------------------

local function modulo(a, b)
  if b == 0 then fail("division by zero") end
  local rest = a % b
  return rest ~= 0 and (a < 0) ~= (b < 0) and rest - b or rest
end
R.modulo = modulo

function R.divide(a, b)
  return (a - modulo(a, b)) // b
end

function R.power(base, exponent)
  if exponent < 0 then return R.divide(1, base) ~= 0 and R.power(base, exponent & 1) or 0 end
  local result = 1
  while exponent > 0 do
    if exponent & 1 == 1 then result = result * base end
    base, exponent = base * base, exponent >> 1
  end
  return result
end

R.FMod, R.logarithm = math.fmod, math.log

function R.shift_right(a, bits)
  return a < 0 and bits > 0 and ~(~a >> bits) or a >> bits
end

function R.add(a, b)
  if type(a) == "string" or type(b) == "string" then return R.to_string(a) .. R.to_string(b) end
  return to_number(a) + to_number(b)
end

function R.subtract(a, b)
  return to_number(a) - to_number(b)
end

function R.multiply(a, b)
  return to_number(a) * to_number(b)
end

function R.divide_any(a, b)
  a, b = to_number(a), to_number(b)
  return math_type(a + b) == "integer" and R.divide(a, b) or a / b
end

function R.modulo_any(a, b)
  a, b = to_number(a), to_number(b)
  return math_type(a + b) == "integer" and modulo(a, b) or math.fmod(a, b)
end

function R.power_any(a, b)
  a, b = to_number(a), to_number(b)
  return math_type(a + b) == "integer" and R.power(a, b) or a ^ b
end

local function as_number_if_boolean(value)
  return type(value) == "boolean" and to_number(value) or value
end

-- 0 if the values are equal. A missing value, which is NULL, equals the zero of each type.
function R.differ(a, b)
  a, b = as_number_if_boolean(a), as_number_if_boolean(b)
  return (a == b or (a == NULL and (b == 0 or b == "")) or (b == NULL and (a == 0 or a == ""))) and 0
    or 1
end

function R.compare(a, b)
  local convert = (type(a) == "string" or type(b) == "string") and R.to_string or to_number
  a, b = convert(a), convert(b)
  return a < b and -1 or a > b and 1 or a == b and 0 or 0 / 0
end

function R.within(counter, limit, step)
  if step == 0 then fail("STEP cannot be 0") end
  if step > 0 then return counter <= limit end
  return counter >= limit
end

-- Errors -----------------------------------------------------------------------------------------

function R.throw(value)
  host.raise(text_of(value))
end

function R.rethrow(problem)
  error(problem, 0)
end

-- Output and time --------------------------------------------------------------------------------

function R.Console(value)
  print(text_of(value))
end

function R.Str(value, decimals)
  if not decimals or decimals < 0 then return text_of(value) end
  if value - value ~= 0 then return float_text(value) end
  local text = format("%." .. math.min(decimals, 99) .. "f", value)
  return text:find("^%-[0.]*$") and text:sub(2) or text
end

local line_is_open_on

local function draw(value)
  if me then fail("a bot has no screen to print on") end
  local text = text_of(value)
  local lines = line_is_open_on == room.tick and type(state.display) == "table" and state.display.text
  if type(lines) == "table" and type(lines[#lines]) == "string" then
    lines[#lines] = lines[#lines] .. text
  else
    draw_text(text)
  end
end

function R.Print(value)
  draw(value == nil and "" or value)
  line_is_open_on = nil
end

function R.PrintC(value)
  draw(value)
  line_is_open_on = room.tick
end

-- Takes away what an earlier tick drew for one frame.
function R.renew_frame()
  host.renew_text()
  if R.renew_shapes then R.renew_shapes() end
end

function R.Sync()
  R.renew_frame()
  sleep(0)
end

R.Wait = sleep

function R.Sleep(milliseconds)
  sleep(milliseconds / 1000)
end

local timer_start = 0

-- SetRandomSeed asks when this was last called.
local function read_clock(unit)
  R.clock_was_read_on = room.tick
  return room[unit]
end

function R.ResetTimer() timer_start = room.time end
function R.Timer() return read_clock("time") - timer_start end
function R.GetSeconds() return read_clock("time_ms") // 1000 end
function R.GetMilliseconds() return read_clock("time_ms") end
function R.GetTick() return room.tick end
function R.GetFrameTime() return room.dt end

-- 1 / (1 / 49) is not 49.
function R.ScreenFPS()
  local as_written = round(1000 / room.dt) / 1000
  return math.abs(as_written * room.dt - 1) < 1e-15 and as_written or 1 / room.dt
end

function R.SetSyncRate(rate)
  if rate > 0 and math.abs(rate * room.dt - 1) > 0.001 and not R.has_warned_of_rate then
    R.has_warned_of_rate = true
    host.warn(format('SetSyncRate(%s) has no effect: the game runs at %.4g frames a second. ' ..
      'To change that, set "tick": "%shz" in game.json', text_of(rate), 1 / room.dt, text_of(rate)))
  end
end

R.end_script = host.end_script

-- A RETURN that the main flow comes to gives a function that raises the error, on its own line.
local _, complain = program(R)
if complain then complain() end
