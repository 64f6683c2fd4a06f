s = CreateSprite(0)
SetSpriteSize(s, 40, 20) : SetSpriteOffset(s, 10, 15) : SetSpriteFlip(s, 1, 0)
Console(Str(GetSpriteOffsetX(s)) + " " + Str(GetSpriteOffsetY(s)))       ' expect 0: 10 15
Console(Str(GetSpriteFlippedH(s)) + Str(GetSpriteFlippedV(s)))           ' expect 0: 10
SetSpriteAngleRad(s, ACosRad(0))
Console(Str(GetSpriteAngle(s)) + " " + Str(GetSpriteAngleRad(s), 3))     ' expect 0: 90 1.571

t = CreateText("hi")
SetTextColorRed(t, 1) : SetTextColorGreen(t, 2) : SetTextColorBlue(t, 3)
Console(Str(GetTextColorRed(t)) + Str(GetTextColorGreen(t)) + Str(GetTextColorBlue(t)))  ' expect 0: 123
SetTextAlignment(t, 2) : SetTextAngle(t, -90)
Console(Str(GetTextAlignment(t)) + " " + Str(GetTextAngle(t)) + " " + Str(GetTextDepth(t)))  ' expect 0: 2 270 9

red = CreateImageColor(255, 0, 0, 255)
DeleteAllImages()
Console(GetImageExists(red))                                             ' expect 0: 0
Console(Str(GetKeyboardExists()) + Str(GetMouseExists()) + Str(GetMultiTouchExists()))  ' expect 0: 110
