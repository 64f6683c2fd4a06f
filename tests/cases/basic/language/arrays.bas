list AS INTEGER[]
Console(list.length)                        ' expect 0: -1
list.remove()
list.insert(3) : list.insert(1) : list.insert(2, 0) : list.insert(9, 3) : list.insert()
Console(list.toJSON())                      ' expect 0: [2,3,1,9,0]
list.remove(1) : list.remove()
list.sort()
list.insertSorted(5)
Console(list.toJSON())                      ' expect 0: [1,2,5,9]
Console(Str(list.find(5)) + " " + Str(list.indexOf(7)))  ' expect 0: 2 -1
list.reverse() : list.swap(0, 1)
list.length = 4
Console(list.toJSON())                      ' expect 0: [5,9,2,1,0]
DEC list.length, 3
copy AS INTEGER[5]
copy = list
copy[0] = 7
ByValue(list) : ByRef(list)
Console(list.toJSON() + copy.toJSON())      ' expect 0: [5,9,4][7,9]

DIM grid#[1, 2]
grid#[1, 2] = 3
Console(Str(grid#[1][2] / 2) + " " + Str(grid#[0].length))  ' expect 0: 1.5 2
DIM grid#[2, 3]
grid#[0].length = 0
Console(grid#.toJSON())                     ' expect 0: [[0.0],[0.0,0.0,3.0,0.0],[0.0,0.0,0.0,0.0]]
DIM deep[1, 1, 1, 1, 1, 1]
deep[1, 1, 1, 1, 1, 1] = 6
Console(deep[1, 1, 1, 1, 1, 1] + deep[0, 1, 1, 1, 1, 1])    ' expect 0: 6
DIM old$(2, 2)
old$(1, 2) = "round"
Console(old$(1, 2))                         ' expect 0: round
names AS STRING[3] = ["b", "a"]
Console(names.toJSON())                     ' expect 0: ["b","a","",""]
rows AS INTEGER[][] = [[1], [2, 3], []]
rows.insert(Pair(4))
Console(rows.toJSON())                      ' expect 0: [[1],[2,3],[],[4,4]]
DIM marks[2] AS BOOLEAN
marks[0] = TRUE
marks.sort()
Console(marks.toJSON())                     ' expect 0: [false,false,true]
TRY
  list[3] = 1
CATCH e$
  Console(e$)                               ' expect 0: index 3 is out of range: the array has 0 to 2
ENDTRY
UNDIM rows[]
Console(rows[2, 0])                         ' fault 0: arrays.bas:48: index 2 is out of range: the array is empty

FUNCTION ByValue(items AS INTEGER[])
  items.insert(3)
ENDFUNCTION

FUNCTION ByRef(items REF AS INTEGER[])
  items.insert(4)
ENDFUNCTION

FUNCTION Pair(n)
  both AS INTEGER[] = [n, n]
ENDFUNCTION both
