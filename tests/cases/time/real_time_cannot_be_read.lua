print(os.time(), os.clock()) -- expect 0: 0	0.0
sleep(2.5)
print(os.time(), os.clock()) -- expect 150: 2	2.5
