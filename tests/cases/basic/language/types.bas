#CONSTANT SLOTS 1
TYPE Hero
  name$, hp
  at AS Point
  bag AS INTEGER[SLOTS]
  followers AS Hero[]
ENDTYPE
TYPE Point
  x#
  y AS FLOAT
ENDTYPE

GLOBAL ann AS Hero
bob AS Hero
ann.name$ = "ann" : ann.at.x# = 1 : ann.bag[1] = 7
bob = ann
bob.name$ = "bob" : bob.at.x# = 2 : bob.bag[1] = 8
ann.followers.insert(bob)
bob.hp = 99
Console(ann.followers[0].toJSON())  ' expect 0: {"at":{"x":2.0,"y":0.0},"bag":[0,8],"followers":[],"hp":0,"name":"bob"}
Hurt(ann) : Heal(ann)
Console(Str(ann.hp) + " " + Str(ann.at.x#) + " " + Str(ann.bag[1]))  ' expect 0: 5 1 7
bob = Leader()
bob.hp = 1
Console(Str(ann.hp) + Leader().name$)       ' expect 0: 5ann
Replace(ann)                                ' expect 0: bob

party AS Hero[2]
party[0].name$ = "c" : party[1].name$ = "a" : party[2].name$ = "c"
party[0].hp = 1
party.sort()
Console(Str(party[1].hp) + Str(party.find("c")))  ' expect 0: 11
bob.fromJSON("{""Name"": ""eve"", ""at"": {""y"": 2}, ""unknown"": 1}")
Console(bob.name$ + Str(bob.hp) + Str(bob.at.y / 4) + Str(bob.bag.length))  ' expect 0: eve00.51
bob.fromJSON("{""hp"": ""many""}")          ' fault 0: expected a number, but the value is a string

FUNCTION Hurt(who AS Hero)
  DEC who.hp, 100
ENDFUNCTION

FUNCTION Heal(who REF AS Hero)
  INC who.hp, 5
ENDFUNCTION

FUNCTION Leader()
ENDFUNCTION ann

FUNCTION Replace(REF who AS Hero)
  ann = ann.followers[0]
  Console(who.name$)
ENDFUNCTION
