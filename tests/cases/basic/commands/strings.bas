s$ = "Añø€😀z"
Show(Str(Len(s$)), Str(ByteLen(s$)), Mid(s$, 4, 2))   ' expect 0: 6|13|€😀
Show(Left(s$, 2), Right$(s$, 2), Mid(s$, 5))          ' expect 0: Añ|😀z|😀z
Show(Left("ab", 9), Right("ab", 9), Mid("ab", 3, 1))  ' expect 0: ab|ab|
Show(Left("ab", -1), Right("ab", 0), Mid("abc", 2, -1))  ' expect 0: ||bc
Show(Spaces(2) + Upper("añ÷яb"), Lower("AÑ×Я"), "") ' expect 0:   AÑ÷ЯB|añ×я|
Show(Str(Asc("€")), Chr(8364), Str(Asc("")))          ' expect 0: 8364|€|0
Show(Hex(255), Bin(5), Bin(0))                        ' expect 0: FF|101|0
Show(Str(Val(" -12.9x")), Str(Val("ff", 16)), Str(Val("x")))  ' expect 0: -12|255|0
Show(Str(ValFloat("1.5e2m")), Str(ValFloat("-.5")), Str(ValFloat(".")))  ' expect 0: 150|-0.5|0
Show(Str(2.0), Str(1.005, 1), Str(3, 2))              ' expect 0: 2|1.0|3.00
Show(Str(-0.04, 1), Str(0.1 + 0.2), Str(2.7, 0))      ' expect 0: 0.0|0.3|3
t$ = "é.a.A.a"
Show(Str(FindString(t$, "A")), Str(FindString(t$, "A", 0)), Str(FindString(t$, "a", 0, 4)))  ' expect 0: 3|5|7
Show(Str(FindStringReverse(t$, ".")), Str(FindStringReverse(t$, ".a", 1, 5)), Str(FindString(t$, "q")))  ' expect 0: 6|4|0
Show(Str(FindStringCount(t$, ".")), Str(CompareString("aB", "Ab")), Str(CompareString("ab", "aC", 0, 1)))  ' expect 0: 3|1|1
Show(ReplaceString(t$, ".", "%1", -1), ReplaceString(t$, "a", "", 1), StripString(t$, "é."))  ' expect 0: é%1a%1A%1a|é..A.a|aAa
Show(TrimString("  a b "), TrimString("ééaé", "é"), TruncateString(t$, "."))  ' expect 0: a b|a|é.a.A
u$ = ",a,,b c"
Show(Str(CountStringTokens(u$, ", ")), GetStringToken(u$, ", ", 2), GetStringToken(u$, ",", 9))  ' expect 0: 3|b|
Show(Str(CountStringTokens2(u$, ",")), GetStringToken2(u$, ",", 3), GetStringToken2(u$, ",", 4))  ' expect 0: 4||b c
Log("log")                                            ' expect 0: log
Message("message")                                    ' expect 0: message

FUNCTION Show(a$, b$, c$)
  Console(a$ + "|" + b$ + "|" + c$)
ENDFUNCTION
Console(Upper("żółć Čeština ÿ") + Lower(" ŻÓŁĆ čEŠTINA Ÿ"))  ' expect 0: ŻÓŁĆ ČEŠTINA Ÿ żółć čeština ÿ
