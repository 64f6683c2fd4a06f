STARTTASK slow, Slow
STARTTASK fast, Fast
STARTTASK fine, Fine
AWAITANY slow, fast
Console(Str(TaskFailed(fast)) + Str(TaskRunning(slow)))  ' expect 1: truetrue
TRY
  AWAITALL slow, fast, fine
CATCH e$
  Console(e$ + Str(TaskDone(fine)))         ' expect 30: slow failedtrue
ENDTRY
STARTTASK unseen, Fast                      ' fault 31: failures.bas:20: fast failed

Slow:
  Sleep(100)
  THROW "slow failed"
RETURN

Fast:
  Sync()
  THROW "fast failed"
RETURN

Fine:
  Wait(0.5)
RETURN
