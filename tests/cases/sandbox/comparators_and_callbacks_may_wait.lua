local list = { 2, 1 }
table.sort(list, function(a, b) sleep(1); return a < b end)
print((table.concat(list):gsub("%d", function(digit) sleep(1); return digit * 2 end))) -- expect 180: 24
