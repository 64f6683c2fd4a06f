room.set_time_scale(0.25)
sleep(1)
print(room.time) -- expect 60: 1.0
print((pcall(room.set_time_scale, 0)), (pcall(room.set_time_scale, -1))) -- expect 60: false	false
