Console(2 + 3 * 4 - 6 / 2)                  ' expect 0: 11
Console(10 - (4 - 1) - 2)                   ' expect 0: 5
Console(Str(-2 ^ 2) + " " + Str(2 ^ 3 ^ 2) + " " + Str(2 ^ -1))  ' expect 0: -4 64 0.5
Console(Str(- -3) + " " + Str(1 - -1) + " " + Str(+4))           ' expect 0: 3 2 4
n = -7 : d = 2
Console(Str(n / 2) + " " + Str(n MOD 2) + " " + Str(n / d) + " " + Str(n MOD d))  ' expect 0: -3 -1 -3 -1
Console(Str(7 / -d) + " " + Str(7 MOD -d) + " " + Str(n / -d))   ' expect 0: -3 1 3
x = (n - 1) / 4 + (n * 3) MOD 5 + (d + 9) MOD 4
Console(x)                                  ' expect 0: 0
Console(Str(7.5 MOD 2) + " " + Str(-7.5 MOD 2) + " " + Str(1 / 4.0))  ' expect 0: 1.5 -1.5 0.25
Console(Str(6 && 3) + Str(6 || 1) + Str(6 ~~ 3) + Str(!0))       ' expect 0: 275-1
Console(Str(1 << 40) + " " + Str(-16 >> 2) + " " + Str(16 >> 2)) ' expect 0: 1099511627776 -4 4
Console(9223372036854775807 + 1)            ' expect 0: -9223372036854775808
Console(Str(1 < 2) + Str(2 <= 1) + Str(3 > 2.5) + Str(2 >= 2) + Str(1 <> 1) + Str(1 != 2))  ' expect 0: 101101
Console(Str("a" < "b") + Str("a" = "A") + Str(TRUE) + Str(FALSE))  ' expect 0: 1010
Console(Str(2 AND 4) + Str(0 OR 0.5) + Str(NOT 3) + Str(1 XOR 2) + Str(0 XOR 2))  ' expect 0: 11001
Console(NOT 1 = 2 AND 6 && 2 = 2)           ' expect 0: 1
Console((1 < 2) * 10 + (1 > 2))             ' expect 0: 10
IF 0 AND Loud() THEN Console("never")
IF 1 OR Loud() THEN Console("short")        ' expect 0: short
IF d = 0 AND (n + 1) / (d - 2) > 0 THEN Console("never")

a = 0.5 : b = 1.5 : c = 2.5 : e = -2.5 : f = 2.51
Console(Str(a) + Str(b) + Str(c) + Str(e) + Str(f))  ' expect 0: 022-23
a = 4503599627370497.0
Console(a)                                  ' expect 0: 4503599627370497
half# = 1
Console(half# / 2)                          ' expect 0: 0.5
INC b : INC b, 10 : DEC b : DEC b, 2 : INC half#, 0.25 : INC s$, "x" : INC s$, "y"
Console(Str(b) + " " + Str(half#) + s$)     ' expect 0: 10 1.25xy
flag AS BOOLEAN
Console(flag)                               ' expect 0: false
flag = 5
Console(Str(flag) + Str(flag + 1) + Str(flag = 1))  ' expect 0: true21

' Operands are read from left to right, and a target is worked out once.
GLOBAL total = 1
Console(total + Bump())                     ' expect 0: 3
DIM cells[9]
cells[total] = Bump()
INC cells[Bump()], 5
Console(Str(cells[2]) + Str(cells[4]) + Str(total))  ' expect 0: 354

FUNCTION Loud()
  Console("never")
ENDFUNCTION 1

FUNCTION Bump()
  INC total
ENDFUNCTION total
Console(Str(3 => 3) + Str(2 => 3) + Str(3 =< 3) + Str(4 =< 3))  ' expect 0: 1010
Console(-9223372036854775808)                                   ' expect 0: -9223372036854775808

' Powers of integers are exact integers, so they can pick out a digit.
place = 2 : below = -1 : half# = 0.5
Console((4729 / 10 ^ place) MOD 10)                             ' expect 0: 7
Console(3 ^ 39)                                                 ' expect 0: 4052555153018976267
Console(JsonGet("3", "") ^ 39)                                  ' expect 0: 4052555153018976267
square = (place + 1) ^ 2 + below ^ 2 + 0 ^ 0
Console(square)                                                 ' expect 0: 11
Console(Str(2 ^ below) + Str(below ^ below) + Str(1 ^ below))   ' expect 0: 0-11
Console(Str(10 ^ -place) + " " + Str(9 ^ half#))                ' expect 0: 0.01 3
