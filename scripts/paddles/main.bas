' Two players and a ball; the first to five points wins. A player who is left alone gets a bot.
' Steer with the arrow keys, the pointer, or the input "aim". There is no main loop: the room calls
' the hooks.

OPTION EXPLICIT
CONST WINNING_SCORE = 5, PADDLE_SPEED = 420, SERVE_SPEED = 330, BALL = 3

' A paddle's sprite has the number of its seat.
DIM aim#[2]
GLOBAL ballX# = 400, ballY# = 300, speedX#, speedY#

' This part runs again on a hot reload, which keeps only the state; start() does not.
LOCAL side
FOR side = 1 TO 2
  CreateSprite(side, 0)
  SetSpriteSize(side, 16, 90)
  SetSpritePositionByOffset(side, 40 + 720 * (side - 1), 300)
  aim#[side] = 300
NEXT
CreateSprite(BALL, 0)
SetSpriteSize(BALL, 16, 16)
PlaceBall(400, 300)
IF PlayerCount() = 2 THEN Serve(1)

FUNCTION start()
  SetState("score.left", 0)
  SetState("score.right", 0)
ENDFUNCTION

FUNCTION onJoin(player$)
  IF PlayerCount() = 2
    LockRoom()
    Serve(1)
  ELSE
    Wait(5)
    IF PlayerCount() = 1 THEN AddBot("tracker")
  ENDIF
ENDFUNCTION

FUNCTION onLeave(player$)
  IF PlayerCount() = 1 THEN Win(PlayerId(1) + PlayerId(2))
ENDFUNCTION

FUNCTION onInput(player$, name$, json$)
  IF name$ = "aim" THEN aim#[PlayerSeat(player$)] = JsonGet(json$, "")
  IF name$ = "pointer" THEN aim#[PlayerSeat(player$)] = GetPointerY(player$)
ENDFUNCTION

FUNCTION fixedUpdate(dt#)
  MovePaddle(1, dt#)
  MovePaddle(2, dt#)
  IF ballY# < 8 THEN speedY# = Abs(speedY#)
  IF ballY# > 592 THEN speedY# = -Abs(speedY#)
  PlaceBall(ballX# + speedX# * dt#, ballY# + speedY# * dt#)
  IF ballX# < 0 THEN Score(2, "score.right")
  IF ballX# > 800 THEN Score(1, "score.left")
ENDFUNCTION

' The further from the paddle's middle, the steeper the return.
FUNCTION onCollisionEnter(a, b)
  LOCAL seat = Min(a, b)
  speedX# = Min(Abs(speedX#) * 1.1, 1500) * (3 - 2 * seat)
  speedY# = speedY# / 2 + (ballY# - GetSpriteYByOffset(seat)) * 8
ENDFUNCTION

FUNCTION update(dt#)
  IF PlayerCount() < 2
    Print("Waiting for an opponent")
  ELSE
    PrintC(PlayerName(PlayerId(1)) + "  " + Str(GetState("score.left")) + " : ")
    Print(Str(GetState("score.right")) + "  " + PlayerName(PlayerId(2)))
  ENDIF
ENDFUNCTION

FUNCTION MovePaddle(seat, dt#)
  LOCAL y# = GetSpriteYByOffset(seat), reach# = PADDLE_SPEED * dt#
  LOCAL keys# = GetDirectionY(PlayerId(seat))
  IF keys# <> 0 THEN aim#[seat] = y# + keys# * reach#
  y# = Clamp(y# + Clamp(aim#[seat] - y#, -reach#, reach#), 45, 555)
  SetSpritePositionByOffset(seat, GetSpriteXByOffset(seat), y#)
ENDFUNCTION

FUNCTION PlaceBall(x#, y#)
  ballX# = x#
  ballY# = y#
  SetSpritePositionByOffset(BALL, x#, y#)
  SetState("ball.x", x#)
  SetState("ball.y", y#)
ENDFUNCTION

FUNCTION Serve(toSeat)
  speedX# = 0
  speedY# = 0
  PlaceBall(400, 300)
  Wait(1)
  speedX# = SERVE_SPEED * (2 * toSeat - 3)
  speedY# = RandomSign(Random(120, 240))
ENDFUNCTION

FUNCTION Score(seat, path$)
  SetState(path$, GetState(path$) + 1)
  IF GetState(path$) = WINNING_SCORE THEN Win(PlayerId(seat)) ELSE Serve(3 - seat)
ENDFUNCTION

FUNCTION Win(player$)
  Finish("{""winner"": " + JsonText(player$) + "}")
ENDFUNCTION
