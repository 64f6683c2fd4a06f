FUNCTION Divide(a, b)
ENDFUNCTION a / b
