print("kept") -- expect 0: kept
sleep(1)
print("dropped")
for _ = 1, 40 do state.tree = { state.tree, state.tree, 1 } end
sleep(1)
-- end 60: memory
-- exit: 1
