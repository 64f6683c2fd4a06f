on("collision_enter", function(_, _, a, b) print(a, b) end)
local bar = sprite("bar", { collider = "box", w = 100, h = 2 })
sprite("above", { collider = "circle", w = 4, y = -40 })
sprite("corner", { collider = "box", w = 4, x = 30, y = 30 })
sprite("far", { collider = "box", w = 4, x = 60, y = 60 })
sprite("lost", { collider = "box", x = 0 / 0 }, scope("nowhere"))
sleep(1)
bar.rotation = 90 -- expect 60: above	bar
sleep(1)
bar.rotation = 45 -- expect 120: bar	corner
sleep(1)
bar.scale = 2 -- expect 180: bar	far
