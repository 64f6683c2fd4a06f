sprite("wall", { shape = "rect", x = 65, y = 5, w = 10, h = 10, collider = "box" })
