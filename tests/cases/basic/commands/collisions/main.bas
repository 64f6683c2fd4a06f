' run: --ticks 8
CreateSprite(1, 0)
CreateSprite(2, 0)
SetSpriteX(2, 25)

FUNCTION fixedUpdate(dt#)
  SetSpriteX(1, GetSpriteX(1) + 10)
ENDFUNCTION

FUNCTION onCollisionEnter(a, b)
  Console("enter " + Str(a) + " " + Str(b))
ENDFUNCTION

FUNCTION onCollisionExit(a, b)
  Console("exit " + Str(a) + " " + Str(b))
ENDFUNCTION
' expect 2: enter 1 2
' expect 4: exit 1 2
' expect 6: enter 1 0
' expect 7: exit 1 0
