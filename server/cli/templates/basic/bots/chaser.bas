' A bot sees what its player would see, and sends what a client could send.

DO
  SendInput("go", GetView("star"))
  Sleep(Random(200, 700))
LOOP
