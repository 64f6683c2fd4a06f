"""What scripts cost in the sandbox: a tick beside stock Lua, sleeping tasks, and starting at all."""

import json
import subprocess
import time
from typing import Iterator

from measuring import HERE, Bench, Figure

STOCK = """
local tick
state, room = {}, { options = {} }
function on_input() end
function on(_, handler) tick = handler end
dofile(arg[1])
for _ = 1, tonumber(arg[2]) do tick(1 / 60) end
"""

# On average a task wakes once a second.
SLEEPERS = """
for _ = 1, room.options.tasks do
  spawn(function(seconds)
    while true do sleep(seconds) end
  end, 1 / (0.5 + math.random()))
end
"""


def seconds_a_wake(bench: Bench, tasks: int) -> float:
    """The difference between a long run and a short one, so that making the tasks is left out."""
    (bench.scratch / "main.lua").write_text(SLEEPERS)
    (bench.scratch / "game.json").write_text(json.dumps({"limits": {"instructions": 10**9, "memory_mb": 1024}}))
    command = [bench.binary, "run", bench.scratch, "--options", json.dumps({"tasks": tasks}), "--for"]
    seconds = 20
    long, short = bench.cpu_seconds_in_turn([*command, 2 + seconds], [*command, 2])
    return max(long - short, 1e-9) / (tasks * seconds)


def start_up_seconds(bench: Bench) -> float:
    start = time.perf_counter()
    subprocess.run([bench.binary, "run", HERE / "bounce", "--ticks", "0"], check=True, capture_output=True)
    return time.perf_counter() - start


def measure(bench: Bench) -> Iterator[Figure]:
    ticks = 100 if bench.quick else 36000
    (bench.scratch / "stock.lua").write_text(STOCK)
    stock, ours = bench.cpu_seconds_in_turn(["lua5.4", bench.scratch / "stock.lua", HERE / "bounce/main.lua", ticks],
                                            [bench.binary, "run", HERE / "bounce", "--ticks", ticks])
    yield Figure("A tick of 50 entities", ours / ticks * 1e6, "microseconds")
    yield Figure("That against the same loop in stock Lua", ours / max(stock, 1e-6), "x", at_most=2)
    tasks = 100 if bench.quick else 100_000
    wake = seconds_a_wake(bench, tasks)
    yield Figure("Sleep and wake, with 100,000 sleeping tasks", 1e-6 / wake, "million a second", at_least=2)
    yield Figure("Ten times the timers (10,000 to 100,000)", 10 * wake / seconds_a_wake(bench, tasks // 10),
                 "x the time", at_most=12)
    times = sorted(start_up_seconds(bench) for _ in range(1 if bench.quick else 51))
    yield Figure("Start-up of `tickwork run`, median", 1000 * times[len(times) // 2], "ms", at_most=10)
