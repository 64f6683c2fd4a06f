-- Sounds and music. The server only tells clients which file to play.
local R = ...

R.use("scene")
local scene = R.scene

local function silence() return {} end
local sounds, music = scene.new_pool("sound", silence), scene.new_pool("music", silence)

function R.load_sound_as(id, file) return sounds:add(id, { path = scene.path_of(file) }) end
function R.load_music_as(id, file) return music:add(id, { path = scene.path_of(file) }) end
function R.LoadSound(file) return R.load_sound_as(nil, file) end
function R.LoadMusic(file) return R.load_music_as(nil, file) end
function R.DeleteSound(id) sounds:remove(id) end
function R.GetSoundExists(id) return sounds:exists(id) end

local played = 0

local function play(item, volume)
  if item.path and volume ~= 0 then play_sound(item.path) end
  played = played + 1
  return played
end

function R.PlaySound(id, volume) return play(sounds:get(id), volume) end
function R.PlayMusic(id) play(music:get(id)) end
