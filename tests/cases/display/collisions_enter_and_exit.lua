on("collision_enter", function(a, b, name_a, name_b) print("enter", name_a, name_b, a.x, b.x) end)
on("collision_exit", function(_, _, name_a, name_b) print("exit", name_a, name_b) end)
local mover = sprite("mover", { collider = "circle", w = 10, x = 0 })
sprite("wall", { collider = "box", w = 10, h = 100, x = 20 })
sprite("gem", { collider = "box", w = 2, x = 13 }, scope("secret"))
sprite("paint", { w = 1000 })
scope("other").display = { sprites = { zed = mover } }
sleep(1)
mover.x = 7
sleep(1)
mover.x = 11
sleep(1)
remove_sprite("wall")
-- expect 120: enter	gem	mover	13	11
-- expect 120: enter	mover	wall	11	20
-- expect 180: exit	mover	wall
-- end 181: idle
