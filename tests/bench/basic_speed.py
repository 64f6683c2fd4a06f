"""How fast BASIC compiles a large program, and runs numeric loops beside the same loops in Lua."""

import json
import subprocess
from pathlib import Path
from typing import Iterator

from measuring import Bench, Figure

# Each prints its result, and TURNS stands for how long it runs.
LOOPS = {
    "integers with MOD": ("""
        FOR i = 1 TO TURNS
          sum = (sum + i * i) MOD 1000003
        NEXT
        Console(sum)""", """
        local sum = 0
        for i = 1, TURNS do
          sum = (sum + i * i) % 1000003
        end
        print(sum)"""),
    "floats in a WHILE": ("""
        x# = 1
        WHILE i < TURNS
          v# = v# - x# * 0.001
          x# = x# + v# * 0.001
          IF x# > 0 THEN INC above
          INC i
        ENDWHILE
        Console(above)""", """
        local x, v, i, above = 1.0, 0.0, 0, 0
        while i < TURNS do
          v = v - x * 0.001
          x = x + v * 0.001
          if x > 0 then above = above + 1 end
          i = i + 1
        end
        print(above)"""),
    "a sieve in an array": ("""
        DIM marks[1000]
        FOR round = 1 TO TURNS / 5000
          FOR n = 2 TO 1000
            IF marks[n] <> round
              INC primes
              FOR multiple = n TO 1000 STEP n
                marks[multiple] = round
              NEXT
            ENDIF
          NEXT
        NEXT
        Console(primes)""", """
        local marks, primes = {}, 0
        for n = 1, 1000 do marks[n] = 0 end
        for round = 1, TURNS // 5000 do
          for n = 2, 1000 do
            if marks[n] ~= round then
              primes = primes + 1
              for multiple = n, 1000, n do
                marks[multiple] = round
              end
            end
          end
        end
        print(primes)"""),
    "the sum of an array": ("""
        DIM cells#[999]
        FOR round = 1 TO TURNS / 1000
          cells#[round MOD 1000] = round
          FOR i = 0 TO cells#.length
            sum# = sum# + cells#[i]
          NEXT
        NEXT
        Console(sum#)""", """
        local cells, sum = {}, 0.0
        for i = 1, 1000 do cells[i] = 0.0 end
        for round = 1, TURNS // 1000 do
          cells[round % 1000 + 1] = round + 0.0
          for i = 1, #cells do
            sum = sum + cells[i]
          end
        end
        print(math.tointeger(sum))"""),
    "calls of a function": ("""
        FUNCTION Mix(a, b)
        ENDFUNCTION (a * 31 + b) && 65535
        FOR i = 1 TO TURNS
          hash = Mix(hash, i)
        NEXT
        Console(hash)""", """
        local function mix(a, b) return (a * 31 + b) & 65535 end
        local hash = 0
        for i = 1, TURNS do
          hash = mix(hash, i)
        end
        print(hash)"""),
}


def large_program(functions: int = 500, variables: int = 2000) -> tuple[str, int]:
    """A program of a little over 20,000 lines, and the number that it prints."""
    lines = [f"GLOBAL g{n} = {n}" for n in range(variables)]
    values = list(range(variables))
    total = 0
    for f in range(functions):
        lines += [f"FUNCTION F{f}(a)"]
        a = f
        for n in range(f, f + 8 * 257, 257):
            g = n % variables
            lines += [f"  IF a MOD 2 = 0 AND g{g} > 3", f"    g{g} = (g{g} + a * 3) MOD 1000", "  ENDIF",
                      f"  a = a + g{g} / 7"]
            if a % 2 == 0 and values[g] > 3:
                values[g] = (values[g] + a * 3) % 1000
            a += values[g] // 7
        lines += ["ENDFUNCTION a", f"r{f} = F{f}({f})", f"INC total, r{f}"]
        total += a
    return "\n".join(lines + ["Console(total)\n"]), total


def write_game(bench: Bench, script: str, text: str) -> Path:
    folder = bench.scratch / script.replace(".", "-")
    folder.mkdir(exist_ok=True)
    (folder / script).write_text(text)
    settings = {"scripts": [script], "limits": {"instructions": 2_000_000_000}}
    (folder / "game.json").write_text(json.dumps(settings))
    return folder


def prepare_run(bench: Bench, script: str, text: str) -> tuple[list[str], str]:
    """The command that runs the script, and what it prints."""
    command = [str(bench.binary), "run", str(write_game(bench, script, text))]
    return command, subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def measure(bench: Bench) -> Iterator[Figure]:
    text, total = large_program()
    command, printed = prepare_run(bench, "main.bas", text)
    assert printed == f"{total}\n"
    taken = bench.cpu_seconds(*command)
    yield Figure(f"BASIC: compile and run {len(text.splitlines()):,} lines", taken, "s", at_most=1)
    turns = str(10_000 if bench.quick else 10_000_000)
    for name, (basic, lua) in LOOPS.items():
        in_basic, basic_result = prepare_run(bench, "main.bas", basic.replace("TURNS", turns))
        in_lua, lua_result = prepare_run(bench, "main.lua", lua.replace("TURNS", turns))
        assert basic_result == lua_result
        basic_seconds, lua_seconds = bench.cpu_seconds_in_turn(in_basic, in_lua)
        yield Figure(f"BASIC: {name}", basic_seconds / max(lua_seconds, 1e-6), "x Lua's time", at_most=1.5)
