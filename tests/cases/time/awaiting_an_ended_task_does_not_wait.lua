local task = spawn(function() return 1, nil, 3 end)
print(task:status(), task:result()) -- expect 0: running	nil
sleep(0)
spawn(print, "later")
print(task:await()) -- expect 1: 1	nil	3
print(gather(task, task)) -- expect 1: 1	1
task:cancel()
print(task:status(), task:result()) -- expect 1: done	1	nil	3
-- expect 1: later
