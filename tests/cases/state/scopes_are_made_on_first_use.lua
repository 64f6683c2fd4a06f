scope("team").flag = 1
print(scope("team").flag, scope(7) == scope("7")) -- expect 0: 1	true
drop_scope("team")
print(scope("team").flag) -- expect 0: nil
-- state: {}
