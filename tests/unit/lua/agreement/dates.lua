local trial = ...
local everything = ("aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYz%"):gsub(".", "%%%0|") .. "%Ey %Od"

local function fields(date)
  return date.year, date.month, date.day, date.hour, date.min, date.sec, date.wday, date.yday, date.isdst
end

for round = 1, 1500 do
  local near_new_year = os.time { year = trial.between(1900, 2400), month = 1, day = trial.between(-7, 8) }
  local time = round % 2 == 0 and near_new_year or trial.between(-(1 << 34), 1 << 36)
  trial.call("date", os.date, trial.pick("", "!") .. everything, time)
  trial.note(fields(os.date("*t", time)))
  local date = {
    year = trial.between(1500, 2500),
    month = trial.between(-30, 30),
    day = trial.between(-400, 400),
    hour = trial.pick(nil, trial.between(-50, 50)),
    sec = trial.pick(nil, trial.between(-5000, 5000)),
  }
  trial.call("time", os.time, date)
  trial.note(fields(date))
  trial.call("difftime", os.difftime, time, round)
end

for _, format in ipairs { "%", "%E", "%Ed", "%q", "a\0b", "" } do
  trial.call("date", os.date, format, 0)
end
trial.call("date", os.date, nil, 86399)
trial.call("date", os.date, "%Y", math.maxinteger)
trial.call("time", os.time, { year = 2000, month = 1 })
trial.call("time", os.time, { year = 2000, month = 1.5, day = 1 })
trial.call("time", os.time, { year = 2000, month = 1, day = 1 << 40 })
