STARTTASK inner, Inner
STARTTASK outer, Outer
Sync()
CANCELTASK outer
AWAITTASK outer
Console(TaskCancelled(outer))               ' expect 1: true
' expect 6: an await is no cancellation point
' expect 6: cleaned up
Wait(1)
CANCELTASK inner
Console(Str(TaskCancelled(inner)) + Str(TaskResult(inner)))  ' expect 61: false1
Console(TaskResult(outer))                  ' fault 61: the task has no result: it was cancelled

Inner:
  Sleep(100)
RETURN 1

Outer:
  AWAITTASK inner
  Console("an await is no cancellation point")
  TRY
    Wait(5)
  CATCH e$
    IF e$ = "BASIC task cancelled" THEN RETHROW
  FINALLY
    Console("cleaned up")
  ENDTRY
  Console("never")
RETURN 2
