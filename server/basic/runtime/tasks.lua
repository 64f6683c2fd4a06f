-- Starting, awaiting and asking after tasks. A handle is the script API's own, or NULL.
local R, host = ...

local NULL, fail = R.NULL, R.fail

R.start_task = spawn

local function started(task)
  return task ~= NULL and task or fail("the task handle is NULL: no task was started in it")
end

local function wait_for_tasks(needs_all, ...)
  local tasks = { ... }
  for _, task in ipairs(tasks) do started(task) end
  host.join(needs_all, ...)
  return tasks
end

local function raise_if_failed(task)
  local _, problem = task:result()
  if task:status() == "failed" then error(problem, 0) end
end

function R.await_all(...)
  local tasks = wait_for_tasks(true, ...)
  -- Reading a status collects a failure, so those after the first are no faults.
  for _, task in ipairs(tasks) do task:status() end
  for _, task in ipairs(tasks) do raise_if_failed(task) end
end

function R.await_any(...)
  wait_for_tasks(false, ...)
end

function R.cancel_task(task)
  if task ~= NULL then task:cancel() end
end

local function status_of(task)
  return task ~= NULL and task:status()
end

function R.TaskRunning(task) return status_of(task) == "running" end
function R.TaskDone(task) return task ~= NULL and task:status() ~= "running" end
function R.TaskFailed(task) return status_of(task) == "failed" end
function R.TaskCancelled(task) return status_of(task) == "cancelled" end

function R.TaskResult(task)
  local status = started(task):status()
  if status == "running" then fail("the task has no result yet: it is still running") end
  if status == "cancelled" then fail("the task has no result: it was cancelled") end
  raise_if_failed(task)
  local result = task:result()
  if result == nil or result == R.RAN_OFF then fail("the task has no result: it returned no value") end
  return result
end
