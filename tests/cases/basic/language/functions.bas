hidden = 5
DIM seen[0] = [8]
Console(Scope())                            ' expect 0: 8
Console(Factorial(20))                      ' expect 0: 2432902008176640000
Console(Str(IsEven(10)) + Str(IsEven(7)))   ' expect 0: 10
Console(Str(Halve(0) / 2) + " " + Str(Halve(3)))  ' expect 0: 0.5 1.5
Console(Sign$(-1) + Sign$(1) + Sign$(0) + ".")    ' expect 0: -+.
Console(Str(Whole(2.5)) + " " + Str(Stated() / 2))  ' expect 0: 2 1.5
Console(Depth(5000))                        ' expect 0: 5000
Console(Own(3))                             ' expect 0: 3
Fill()
Console(filled[1])                          ' expect 0: 4
Factorial(3)

FUNCTION Scope()
ENDFUNCTION hidden + seen[0]

FUNCTION Factorial(n)
  IF n <= 1 THEN EXITFUNCTION 1
ENDFUNCTION n * Factorial(n - 1)

FUNCTION IsEven(n)
  IF n = 0 THEN EXITFUNCTION TRUE
ENDFUNCTION IsOdd(n - 1)

FUNCTION IsOdd(n)
  IF n = 0 THEN RETURN FALSE
ENDFUNCTION IsEven(n - 1)

FUNCTION Halve(x#)
  IF x# = 0 THEN EXITFUNCTION 1
ENDFUNCTION x# / 2

FUNCTION Sign$(n)
  IF n < 0 THEN EXITFUNCTION "-"
  IF n > 0 THEN EXITFUNCTION "+"
ENDFUNCTION

FUNCTION Whole(n)
ENDFUNCTION n

FUNCTION Stated() AS FLOAT
ENDFUNCTION 3

FUNCTION Depth(n)
  IF n > 0 THEN below = Depth(n - 1) + 1
ENDFUNCTION below

FUNCTION Own(n)
  DIM scratch[0]
  scratch[0] = n
  IF n > 0 THEN Own(n - 1)
ENDFUNCTION scratch[0]

FUNCTION Fill()
  DIM filled[1]
  filled[1] = 4
ENDFUNCTION

' Not a hook, since the program calls it.
Update(2)                                   ' expect 0: own update 2
FUNCTION Update(n)
  Console("own update " + Str(n))
ENDFUNCTION
' end 0: idle
