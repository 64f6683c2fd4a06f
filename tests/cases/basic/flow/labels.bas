Early:
  Console("early " + Str(n))
RETURN

again:
  INC n
  IF n < 3 THEN GOTO again
GOSUB Early                                 ' expect 0: early 3
GOSUB Both                                  ' expect 0: first half
                                            ' expect 0: second half
GOSUB Second                                ' expect 0: second half
GOSUB CountDown
Console(trail$)                             ' expect 0: 321xxx
FOR i = 1 TO 3
  FOR j = 1 TO 3
    IF j = 2 THEN GOTO skip
    IF i = 2 THEN GOTO out
  NEXT
  skip:
NEXT
out:
Console(Str(i) + Str(j) + Str(Hops()))      ' expect 0: 214
GOSUB Forked                                ' expect 0: other way back

Both:
  Console("first half")
Second:
  Console("second half")
RETURN

CountDown:
  IF n = 0 THEN RETURN
  trail$ = trail$ + Str(n)
  DEC n
  GOSUB CountDown
  trail$ = trail$ + "x"
RETURN

Forked:
  GOTO OtherWay
RETURN
OtherWay:
  Console("other way back")
RETURN

Console("stepped over them")                ' expect 0: stepped over them

FUNCTION Hops()
  again:
  INC count
  IF count < 4 THEN GOTO again
ENDFUNCTION count
