IF TRUE THEN RETURN  ' fault 0: return_without_gosub.bas:1: RETURN without GOSUB
Console("never")
