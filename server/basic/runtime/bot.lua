-- What a bot sees and does.
local R = ...

R.use("data")

local function own()
  return me or R.fail("this command is for bots, and this script is not running as one")
end

function R.BotId() return own().id end
function R.BotSeat() return own().seat end
function R.BotOption(path) return R.get_path(own().options, path) end

local parts_of_view = { state = true, private = true, scopes = true }

function R.GetView(path)
  own()
  local first = path:match("^[^.]*")
  return R.get_path((parts_of_view[first] or first == "") and view or view.state, path)
end

function R.SendInput(name, text)
  own()
  send(name, R.decode(text))
end
