' Click where you want to go. The first to catch five stars wins.

CONST SPEED = 300, STARS_TO_WIN = 5

' A player's sprite has the number of its seat.
CONST STAR = 9

TYPE Place
  x#, y#
ENDTYPE

DIM targets[4] AS Place
DIM blues[4] = [0, 240, 130, 60, 190]

' This part runs again on a hot reload, which removes the sprites and keeps the state.
CreateSprite(STAR, 0)
SetSpriteSize(STAR, 24, 24)
SetSpriteColor(STAR, 255, 214, 10)
HideStar()
FOR seat = 1 TO 4
  IF PlayerId(seat) <> "" THEN AddBody(seat)
NEXT

FUNCTION onJoin(player$)
  seat = PlayerSeat(player$)
  SetState(ScorePath(seat), 0)
  IF NOT GetSpriteExists(seat) THEN AddBody(seat)
ENDFUNCTION

FUNCTION onLeave(player$)
  seat = PlayerSeat(player$)
  SetState(ScorePath(seat), NULL)
  DeleteSprite(seat)
ENDFUNCTION

FUNCTION onInput(player$, name$, json$)
  IF name$ = "go" OR (name$ = "pointer" AND JsonGet(json$, "down"))
    seat = PlayerSeat(player$)
    targets[seat].x# = Clamp(JsonGet(json$, "x"), 0, 800)
    targets[seat].y# = Clamp(JsonGet(json$, "y"), 0, 600)
    ' Only this player receives it.
    SetPrivate(player$, "target", targets[seat])
  ENDIF
ENDFUNCTION

FUNCTION fixedUpdate(dt#)
  FOR seat = 1 TO 4
    IF GetSpriteExists(seat) THEN Walk(seat, SPEED * dt#)
  NEXT
ENDFUNCTION

FUNCTION onCollisionEnter(seat, other)
  IF other <> STAR OR GetState("winner") <> NULL THEN EXITFUNCTION
  score = GetState(ScorePath(seat)) + 1
  SetState(ScorePath(seat), score)
  HideStar()
  IF score = STARS_TO_WIN
    SetState("winner", PlayerId(seat))
    banner = CreateText(PlayerName(PlayerId(seat)) + " wins!")
    SetTextSize(banner, 48)
    SetTextAlignment(banner, 1)
    SetTextPosition(banner, 400, 270)
    Wait(3) ' any hook may wait
    Finish("{""winner"": " + JsonText(GetState("winner")) + "}")
  ENDIF
ENDFUNCTION

FUNCTION update(dt#)
  FOR seat = 1 TO 4
    IF GetSpriteExists(seat) THEN Print(PlayerName(PlayerId(seat)) + ": " + Str(GetState(ScorePath(seat))))
  NEXT
ENDFUNCTION

FUNCTION ScorePath(seat)
ENDFUNCTION "scores.seat" + Str(seat)

FUNCTION HideStar()
  at AS Place
  at.x# = Random(50, 750)
  at.y# = Random(100, 550)
  SetSpritePositionByOffset(STAR, at.x#, at.y#)
  SetState("star", at)
ENDFUNCTION

FUNCTION AddBody(seat)
  CreateSprite(seat, 0)
  SetSpriteSize(seat, 32, 32)
  SetSpriteColor(seat, 60 * seat, 200, blues[seat])
  SetSpritePositionByOffset(seat, 100 * seat, 40)
  targets[seat].x# = 100 * seat
  targets[seat].y# = 40
ENDFUNCTION

FUNCTION Walk(seat, reach#)
  x# = GetSpriteXByOffset(seat)
  y# = GetSpriteYByOffset(seat)
  distance# = Sqrt((targets[seat].x# - x#) ^ 2 + (targets[seat].y# - y#) ^ 2)
  share# = reach# / Max(distance#, reach#)
  SetSpritePositionByOffset(seat, Lerp(x#, targets[seat].x#, share#), Lerp(y#, targets[seat].y#, share#))
ENDFUNCTION
