#INCLUDE "lib/tools.bas"
#INCLUDE "./lib/../lib/tools.bas"
Console(greeting$)                          ' expect 0: HELLO
greeting$ = "changed"
#INSERT "lib/count.bas"
#INSERT "lib/count.bas"
Console(count)                              ' expect 0: 2
' expect 0: after the main file: changed
' fault 0: lib/divide.bas:2: division by zero
