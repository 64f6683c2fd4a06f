sleep_ticks(3)
print("lua goes on")
