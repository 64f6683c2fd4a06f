sheet = LoadImage("sheet.png")
SetFolder("more")
LoadImage(2, "dot.png")
SetFolder("/media")
Show(GetImageWidth(sheet), GetImageHeight(sheet), GetImageExists(2), GetImageExists(3))  ' expect 0: 64 32 1 0
CreateSprite(1, sheet)
SetSpritePosition(1, 10, 20)
Box(1)                                      ' expect 0: 10 20 64 32
Show(GetSpriteAngle(1), GetSpriteXByOffset(1), GetSpriteYByOffset(1), GetSpriteDepth(1))  ' expect 0: 0 42 36 10
SetSpriteSize(1, 32, -1) : SetSpriteX(1, 0) : SetSpriteY(1, 4)
Box(1)                                      ' expect 0: 0 4 32 16
SetSpriteScale(1, 2, 1)
Box(1)                                      ' expect 0: 0 4 64 16
SetSpriteScaleByOffset(1, 1, 0.5)
Box(1)                                      ' expect 0: 16 8 32 8
SetSpriteOffset(1, 0, 0)
SetSpritePositionByOffset(1, 100, 100)
SetSpriteAngle(1, 450)
Show(GetSpriteAngle(1), GetSpriteScaleX(1), GetSpriteScaleY(1), GetSpriteImageID(1) - sheet)  ' expect 0: 90 1 0.5 0
Show(GetSpriteHitTest(1, 96, 130), GetSpriteHitTest(1, 130, 104), GetSpriteInBox(1, 0, 0, 93, 101), GetSpriteInCircle(1, 110, 110, 9))  ' expect 0: 1 0 1 0
SetSpriteColor(1, 1, 2, 3, 255)
SetSpriteColorRed(1, 300) : SetSpriteColorGreen(1, 16) : SetSpriteColorBlue(1, 0) : SetSpriteColorAlpha(1, 51)
Show(GetSpriteColorRed(1), GetSpriteColorGreen(1), GetSpriteColorBlue(1), GetSpriteColorAlpha(1))  ' expect 0: 255 16 0 51
SetSpriteDepth(1, 100) : SetSpriteFlip(1, 1, 0) : FixSpriteToScreen(1, 1) : SetSpriteVisible(1, 0)

a = CreateSprite(0)
b = CloneSprite(a)
SetSpritePosition(b, 8, 8) : SetSpriteGroup(a, 3)
Show(GetSpriteCollision(a, b), GetSpriteHit(9, 9) - b, GetSpriteHitGroup(GetSpriteGroup(a), 9, 9) - a, GetSpriteHit(96, 130))  ' expect 0: 1 0 0 0
SetSpriteShape(a, 1) : SetSpriteShape(b, 1) : SetSpriteImage(b, 2)
Show(GetSpriteCollision(a, b), GetSpriteHitTest(a, 0, 0), GetSpriteVisible(a), GetSpriteVisible(1))  ' expect 0: 0 0 1 0
CloneSprite(7, 1)
DeleteAllSprites()
Show(GetSpriteExists(1), GetSpriteExists(7), GetSpriteExists(a), 0)  ' expect 0: 0 0 0 0

LoadSprite(3, "sheet.png")
SetSpriteAnimation(3, 16, 32, 4)
Box(3)                                      ' expect 0: 0 0 16 32
PlaySprite(3, 5, 0, 2, 4)
Wait(0.2)
Sync()
Show(GetSpriteCurrentFrame(3), GetSpriteFrameCount(3), GetSpritePlaying(3), 0)  ' expect 3: 3 4 1 0
Wait(1)
Show(GetSpriteFrame(3), GetSpritePlaying(3), 0, 0)  ' expect 13: 4 0 0 0
ClearSpriteAnimationFrames(3)
AddSpriteAnimationFrame(3, 2) : AddSpriteAnimationFrame(3, sheet)
PlaySprite(3) : StopSprite(3) : SetSpriteFrame(3, 2) : SetSpriteSpeed(3, 5)
Wait(1)
ResumeSprite(3)
Wait(0.3)
Show(GetSpriteCurrentFrame(3), GetSpriteImageID(3), GetSpriteWidth(3), 0)  ' expect 26: 1 2 8 0
DeleteSprite(3) : DeleteSprite(3) : DeleteImage(2)

CreateImageColor(4, 0, 255, 0, 255)
DeleteSprite(CreateSprite(CreateImageColor(0, 0, 0, 0)))
DeleteSprite(LoadSprite("sheet.png"))
CreateSprite(1, 4)
SetSpriteSize(1, 40, 10) : SetSpriteOffset(1, 0, 0) : SetSpriteAngle(1, 90) : SetSpriteColorAlpha(1, 51)
SetSpriteDepth(1, 100) : SetSpriteFlip(1, 1, 0) : FixSpriteToScreen(1, 1) : SetSpriteVisible(1, 0)
SetErrorMode(1)
SetSpriteX(99, GetImageWidth(LoadImage("missing.png")))
SetErrorMode(2)
CreateSprite(1, 0)                          ' fault 26: sprite 1 exists already
' end 26: idle
' state: {"display": {"sprites": {"main.bas:000001": {"shape": "rect", "x": -5, "y": 20, "w": 40, "h": 10, "rotation": 90, "tint": "#00ff00", "alpha": 0.2, "layer": -90, "flip_x": true, "fixed": true, "visible": false}}}}

FUNCTION Box(id)
  Show(GetSpriteX(id), GetSpriteY(id), GetSpriteWidth(id), GetSpriteHeight(id))
ENDFUNCTION

FUNCTION Show(a#, b#, c#, d#)
  Console(Str(a#) + " " + Str(b#) + " " + Str(c#) + " " + Str(d#))
ENDFUNCTION
