Show(Abs(-7) / 2, Abs(-7.0) / 2, Sgn(-0.1))           ' expect 0: 3 3.5 -1
Show(Min(3, 5) / 2, Min(3, 2.5), Max(3, 5))           ' expect 0: 1 2.5 5
Show(Max(0.5, 0), Clamp(9, 0, 5), Clamp(-1, 0.5, 5))  ' expect 0: 0.5 5 0.5
Show(Floor(-1.5), Ceil(-1.5), Trunc(-1.5))            ' expect 0: -2 -1 -1
Show(Round(2.5), Round(-2.5), Round(0.49999999999999994))  ' expect 0: 3 -3 0
Show(Int(1.9), Mod(-7, 3), FMod(7.5, 2))              ' expect 0: 1 -1 1.5
Show(Sqrt(9) / 2, Pow(2, 10), Lerp(2, 4, 0.25))       ' expect 0: 1.5 1024 2.5
Show(Log(Exp(2)), Log10(1000), WrapValue(-90))        ' expect 0: 2 3 270
Show(Sin(180), Cos(90), Tan(45))                      ' expect 0: 0 0 1
Show(Sin(-30), Cos(60), Sin(45) ^ 2)                  ' expect 0: -0.5 0.5 0.5
Show(ASin(0.5), ACos(0), ATan(1))                     ' expect 0: 30 90 45
Show(ATan2(1, -1), ATanFull(0, -1), ATanFull(-1, 0))  ' expect 0: 135 0 270
pi# = ACosRad(-1)
Show(SinRad(pi# / 2), CosRad(pi#), TanRad(pi# / 4))   ' expect 0: 1 -1 1
Show(ASinRad(1) / pi#, ATanRad(1) / pi#, ATan2Rad(-1, 0) / pi#)  ' expect 0: 0.5 0.25 -0.5
Show(ATanFullRad(0, 1) / pi#, ATanFull(0, 0), 1 / 0.0)           ' expect 0: 1 0 inf
c = MakeColor(1, 2, 300)
Show(GetColorRed(c), GetColorGreen(c), GetColorBlue(c))  ' expect 0: 1 2 255

DIM seen[4]
FOR i = 1 TO 200
  seen[Random(1, 2)] = 1 : seen[Random2(4, 3)] = 1
  IF Random() > 65535 OR Rnd(1) > 1 OR RandomFloat() >= 1 OR Abs(RandomSign(5)) <> 5 THEN INC wrong
  IF Random2() < 0 THEN negative = 1
NEXT
Console(seen.toJSON() + Str(wrong) + Str(negative))   ' expect 0: [0,1,1,1,1]01
SetRandomSeed(0)
first = Random2()
SetRandomSeed2(0)
Console(Random2() = first)                            ' expect 0: 1
SetRandomSeed(GetMilliseconds())
Console(Random2() = first)                            ' expect 0: 0

FUNCTION Show(a#, b#, c#)
  Console(Str(a#) + " " + Str(b#) + " " + Str(c#))
ENDFUNCTION
