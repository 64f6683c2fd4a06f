local ball = sprite("ball", { collider = "box" })
sprite("wall", { collider = "box" })
after(1, function() ball.x = 100 end)
after(2, function() ball.x = 0 end)
while true do
  wait_for("collision_enter")
  print("enter")
  sleep(0.1)
end
-- run: --for 3
-- expect 1: enter
-- expect 120: enter
