' run: --inputs {dir}/inputs.jsonl
FOR turn = 1 TO 4
  Sync()
  key$ = Str(GetRawKeyState(37)) + Str(GetRawKeyPressed(37)) + Str(GetRawKeyReleased(37))
  pointer$ = Str(GetPointerState()) + Str(GetPointerPressed()) + Str(GetPointerReleased())
  mouse$ = Str(GetRawMouseLeftState()) + Str(GetRawMouseLeftPressed()) + Str(GetRawMouseLeftReleased())
  Console(key$ + " " + pointer$ + " " + mouse$ + " " + Str(GetPointerX()) + "," + Str(GetPointerY()))
  IF turn = 2
    Console(Str(GetRawKeyState(37, "bob")) + Str(GetRawKeyState(83, "bob")) + Str(GetRawKeyState(999)))
    Console(Str(PointerPressed("ann")) + Str(GetRawMouseX("ann") / 2) + Str(GetRawMouseY("ann")))
    Console(Str(GetDirectionX()) + Str(GetDirectionY()) + Str(GetJoystickX("bob")) + Str(GetJoystickY("bob")))
  ENDIF
NEXT
' expect 1: 000 000 000 0,0
' expect 2: 110 110 110 5,6
' expect 2: 010
' expect 2: 00.52
' expect 2: -1101
' expect 3: 100 100 100 3,4
' expect 4: 001 001 001 7,8
