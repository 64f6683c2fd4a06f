' run: --ticks 2
STARTTASK h, Spinner
DO
  Frame()
LOOP

FUNCTION Frame()
  GOSUB Flip
ENDFUNCTION

Flip:
  Console("flip")
  Swap()
RETURN

Spinner:
  DO
    YieldTask()
    Console("spin")
  LOOP
' expect 0: flip
' expect 1: flip
' expect 1: spin
' expect 2: flip
' expect 2: spin
