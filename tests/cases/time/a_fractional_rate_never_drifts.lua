-- run: --tick 59.94hz --for 100000
sleep_ticks(5994000)
print(room.time_ms) -- expect 5994000: 100000000
