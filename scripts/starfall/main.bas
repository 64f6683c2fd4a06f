' Catch the falling stars, with the arrow keys or the pointer. Three misses end the round.
' The main loop moves things; a task drops the stars, and another makes the basket flash.

#CONSTANT FLOOR_Y 560
#CONSTANT BASKET_SPEED 480

TYPE Star
  sprite AS INTEGER
  speed AS FLOAT
ENDTYPE

GLOBAL stars AS Star[]
GLOBAL basket, score, lives
flash AS TASKHANDLE

basket = CreateSprite(0)
SetSpriteSize(basket, 110, 16)
SetSpritePosition(basket, 345, FLOOR_Y)
banner = CreateText("")
SetTextSize(banner, 48)
SetTextAlignment(banner, 1)
SetTextPosition(banner, 400, 240)

DO
  GOSUB WaitForPlayer
  score = 0
  lives = 3
  STARTTASK dropper, DropStars
  WHILE lives > 0
    MoveBasket()
    IF MoveStars() > 0
      CANCELTASK flash
      STARTTASK flash, FlashBasket
    ENDIF
    Print("Score " + Str(score) + "   Lives " + Str(lives))
    Sync()
  ENDWHILE
  CANCELTASK dropper
  WHILE stars.length >= 0
    RemoveStar(0)
  ENDWHILE
  ' The state is what survives a reload.
  SetState("best", Max(score, GetState("best")))
  Console("Round over: " + Str(score))
LOOP

WaitForPlayer:
  SetTextString(banner, "Best: " + Str(GetState("best") + 0) + Chr(10) + "Click or press Space")
  REPEAT
    Sync()
  UNTIL GetPointerPressed() OR GetRawKeyPressed(32)
  FOR count = 3 TO 1 STEP -1
    SetTextString(banner, Str(count))
    Wait(0.5)
  NEXT
  SetTextString(banner, "")
RETURN

DropStars:
  DO
    AddStar(Random(20, 760), 140 + 6 * score)
    Wait(Max(0.3, 1.2 - 0.02 * score))
  LOOP
RETURN

FlashBasket:
  SetSpriteColor(basket, 255, 220, 90)
  TRY
    Sleep(150)
  FINALLY
    SetSpriteColor(basket, 255, 255, 255)
  ENDTRY
RETURN

FUNCTION MoveBasket()
  reach# = BASKET_SPEED * GetFrameTime()
  x# = GetSpriteXByOffset(basket)
  move# = GetDirectionX() * reach#
  IF GetPointerState() THEN move# = Clamp(GetPointerX() - x#, -reach#, reach#)
  SetSpritePositionByOffset(basket, Clamp(x# + move#, 55, 745), GetSpriteYByOffset(basket))
ENDFUNCTION

FUNCTION AddStar(x, speed#)
  star AS Star
  star.sprite = CreateSprite(0)
  star.speed = speed#
  SetSpriteSize(star.sprite, 20, 20)
  SetSpritePosition(star.sprite, x, -20)
  SetSpriteColor(star.sprite, 255, Random(180, 240), 90)
  stars.insert(star)
ENDFUNCTION

FUNCTION RemoveStar(index)
  DeleteSprite(stars[index].sprite)
  stars.remove(index)
ENDFUNCTION

' Gives the number of stars that were caught.
FUNCTION MoveStars()
  FOR i = stars.length TO 0 STEP -1
    sprite = stars[i].sprite
    SetSpriteY(sprite, GetSpriteY(sprite) + stars[i].speed * GetFrameTime())
    SetSpriteAngle(sprite, GetSpriteY(sprite))
    IF GetSpriteCollision(sprite, basket)
      INC caught
      RemoveStar(i)
    ELSEIF GetSpriteY(sprite) > GetVirtualHeight()
      DEC lives
      RemoveStar(i)
    ENDIF
  NEXT
  INC score, caught
ENDFUNCTION caught
