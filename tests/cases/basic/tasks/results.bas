TYPE Loot
  gold
  names AS STRING[]
ENDTYPE
loot AS Loot
none AS JOB
STARTTASK text, Text
STARTTASK number, Number
STARTTASK record, Record
STARTTASK bare, Bare
Explain(text)                               ' expect 0: the task has no result yet: it is still running
AWAITALL text, number, record, bare
Console(TaskResult(text) + "!")             ' expect 0: seven!
Console(Str(TaskResult(number) / 2) + " " + Str(TaskResult(number) / 2.0))  ' expect 0: 3 3.5
Console(Str(-TaskResult(number) * 2 - 1) + Str(TaskResult(number) MOD 4))   ' expect 0: -153
Console(Str(TaskResult(number) > 6) + Str(TaskResult(text) = "seven") + Str(TaskResult(text) <> 7))  ' expect 0: 111
SELECT TaskResult(number)
  CASE "seven" : Console("never")
  CASE 7 : Console("selected")              ' expect 0: selected
ENDSELECT
loot.gold = 0
loot = TaskResult(record)
Console(Str(loot.gold) + loot.names[0])     ' expect 0: 3ring
Explain(bare)                               ' expect 0: the task has no result: it returned no value
Explain(text)                               ' expect 0: expected a number, but the value is a string
Explain(none)                               ' expect 0: the task handle is NULL: no task was started in it
CANCELTASK none
IF NOT none AND none <> text AND NOT TaskDone(none) THEN Console("null")  ' expect 0: null

Text: RETURN "seven"
Number: RETURN 7
Bare: RETURN
Record:
  loot.gold = 3
  loot.names.insert("ring")
RETURN loot

FUNCTION Explain(h AS TASKHANDLE)
  TRY
    n = TaskResult(h)
  CATCH e$
    Console(e$)
  ENDTRY
ENDFUNCTION
