' Follows the ball, a little late and a little off, as a person would.
DO
  y# = GetView("ball.y") + Random(-30, 30)
  SendInput("aim", Str(Clamp(y#, 0, 600)))
  Sleep(100)
LOOP
