DIM jobs[2]
FOR n = 0 TO 2
  STARTTASK jobs[n], Worker
NEXT
first = jobs[0]
AWAITANY jobs[2], first
Console(Done(first) + Done(jobs[1]) + Done(jobs[2]))  ' expect 1: truefalsefalse
AWAITALL jobs[0], jobs[1], jobs[2]
FOR n = 0 TO 2
  INC sum, TaskResult(jobs[n])
NEXT
Console(sum)                                ' expect 3: 60
IF TaskDone(first) = 1 AND NOT TaskRunning(first) THEN Console("= 1")  ' expect 3: = 1
first = 5
Console(first + 1)                          ' expect 3: 6

Worker:
  INC started
RETURN Nap(started)

FUNCTION Nap(ticks)
  FOR i = 1 TO ticks : Sync() : NEXT
ENDFUNCTION ticks * 10

FUNCTION Done(handle)
ENDFUNCTION Str(TaskDone(handle))
