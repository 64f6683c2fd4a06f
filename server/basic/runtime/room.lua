-- The room: its state, its players, messages and workers.
local R, host = ...

R.use("data")

local function seated(id)
  return room.player(id) or R.fail('there is no player with the id "%s"', id)
end

function R.SetState(path, value) R.set_path(state, path, value) end
function R.GetState(path) return R.get_path(state, path) end
function R.SetPrivate(id, path, value) R.set_path(seated(id).private, path, value) end
function R.GetPrivate(id, path) return R.get_path(seated(id).private, path) end
function R.GetOption(path) return R.get_path(room.options, path) end

function R.Emit(name, text) emit(name, R.decode(text)) end
function R.Broadcast(name, text) room.broadcast(name, R.decode(text)) end

-- A player may leave at any moment, so sending to one who has is no error.
function R.Send(id, name, text)
  local player = room.player(id)
  if player then player:send(name, R.decode(text)) end
end

function R.Kick(id, reason)
  local player = room.player(id)
  if player then player:kick(reason) end
end

function R.PlayerCount() return #room.players() end

function R.PlayerId(seat)
  for _, player in ipairs(room.players()) do
    if player.seat == seat then return player.id end
  end
  return ""
end

local function field_of(id, field)
  local leaver = R.leaver and R.leaver.tick == room.tick and R.leaver.player
  local player = leaver and leaver.id == id and leaver or room.player(id)
  return player and player[field]
end

function R.PlayerSeat(id) return field_of(id, "seat") or 0 end
function R.PlayerName(id) return R.text_of(field_of(id, "name") or "") end
function R.PlayerIsBot(id) return field_of(id, "is_bot") and 1 or 0 end
function R.PlayerConnected(id) return field_of(id, "connected") and 1 or 0 end

function R.LockRoom(is_locked) room.lock(is_locked ~= 0) end
function R.SetTimeScale(scale) room.set_time_scale(scale) end
function R.Finish(text) room.finish(R.decode(text)) end

function R.AddBot(name, options)
  local player = room.add_bot(name, R.decode(options))
  return player and player.id or ""
end

-- Worker 0 is the script that made this one.
local workers = { [0] = host.creator }

function R.CreateWorker(path)
  workers[#workers + 1] = host.create_worker(path)
  return #workers
end

local function worker(id)
  return workers[id] or R.fail(id == 0 and "this script is not a worker" or "there is no worker %d", id)
end

function R.PostMessage(id, text) host.post_message(worker(id), R.decode(text)) end
function R.reply(text) R.PostMessage(0, text) end

function R.DeleteWorker(id)
  if id ~= 0 then host.delete_worker(worker(id)) end
end
