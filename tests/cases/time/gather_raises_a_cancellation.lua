local outside = spawn(sleep, 10)
after(0.1, function() outside:cancel() end)
print(pcall(gather, outside, function() print(pcall(sleep, 1)) end))
-- expect 6: false	task cancelled
-- expect 6: false	task cancelled
-- end 6: idle
