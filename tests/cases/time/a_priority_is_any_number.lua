for _, priority in ipairs { 0, -math.huge, 0.5, 1, math.huge } do
  on("start", function() print(priority) end, { priority = priority })
end
print((pcall(on, "start", print, { priority = 0 / 0 })))
-- expect 0: false
-- expect 0: inf
-- expect 0: 1
-- expect 0: 0.5
-- expect 0: 0
-- expect 0: -inf
