#INCLUDE "divide.bas"
GLOBAL greeting$ = Upper("hello")
Console("after the main file: " + greeting$)
Divide(1, 0)
