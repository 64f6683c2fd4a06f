DeleteText(CreateText("gone"))
CreateText(2, "gone too")
DeleteAllText()
CreateText(1, "")
SetTextString(1, "four" + Chr(10) + "é")
SetTextSize(1, 10) : SetTextPosition(1, 1, 2) : SetTextX(1, 100) : SetTextY(1, 50) : SetTextAlignment(1, 2)
Console(Left(GetTextString(1), 4) + Str(GetTextExists(1)) + Str(GetTextExists(2)))  ' expect 0: four10
Console(Str(GetTextX(1)) + " " + Str(GetTextY(1)) + " " + Str(GetTextSize(1)))      ' expect 0: 100 50 10
Console(Str(GetTextTotalWidth(1)) + " " + Str(GetTextTotalHeight(1)))               ' expect 0: 20 20
Console(Str(GetTextHitTest(1, 85, 65)) + Str(GetTextHitTest(1, 105, 65)))           ' expect 0: 10
SetTextColor(1, 255, 0, 0) : SetTextColorAlpha(1, 0) : SetTextDepth(1, 0) : SetTextVisible(1, 0)
FixTextToScreen(1, 1) : SetTextAngle(1, 180) : SetTextBold(1, 1)
Console(Str(GetTextColorAlpha(1)) + Str(GetTextVisible(1)))                         ' expect 0: 00
' state: {"display": {"sprites": {"texts.bas:text:000001": {"text": "four\né", "align": "right", "x": 110, "y": 40, "w": 20, "h": 20, "rotation": 180, "tint": "#ff0000", "alpha": 0, "layer": 10, "visible": false, "fixed": true, "bold": true}}}}
