-- run: --tick 1ms
sleep(0.0015)
print("two") -- expect 2: two
sleep(1.0005)
print("a thousand and one") -- expect 1003: a thousand and one
sleep(0.00149)
print("one") -- expect 1004: one
