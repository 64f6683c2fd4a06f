' run: --ticks 3
FUNCTION start()
  STARTTASK h, Count
  AWAITTASK h
  Console("start went on")
ENDFUNCTION

FUNCTION fixedUpdate()
  Console("fixed")
ENDFUNCTION

FUNCTION stop()
  Console("stop")
ENDFUNCTION

Count:
  Sync()
  Sync()
RETURN
' expect 1: fixed
' expect 2: start went on
' expect 2: fixed
' expect 3: fixed
' expect 3: stop
