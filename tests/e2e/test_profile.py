"""run --profile and replay --profile. Instructions are the same on every run, so they are what is checked."""

import re

import pytest

from program import ROOT, tickwork

LUA = """local function light() local sum = 0 for i = 1, 1000 do sum = sum + i end end
local function heavy()
  local sum = 0
  for i = 1, 9000 do sum = sum + i end
end
on("tick", function()
  light(); coroutine.wrap(heavy)()
  local text = ("x"):rep(320000)
end)
"""
BASIC = """REM sums
FUNCTION Heavy()
  FOR i = 1 TO 50000 : sum = (sum + i) MOD 7 : NEXT
ENDFUNCTION sum
Console(Heavy())
"""


def instructions(outcome):
    """Of each function and of each line, by name."""
    return [{name: int(count) for count, name in re.findall(r"% +[\d.]+ +(\d+)(?: +[\d.]+)?  (.*)", table)}
            for table in outcome.err.split("\n\n")[-2:]]


def test_instructions_go_to_the_function_and_the_line_that_ran_them(make_game, tmp_path):
    recording, stacks = tmp_path / "match.jsonl", tmp_path / "stacks"
    ran = tickwork("run", make_game(LUA), "--ticks", 50, "--record", recording, f"--profile={stacks}")
    functions, lines = instructions(ran)
    assert functions["main.lua:2 local function heavy()"] == pytest.approx(50 * 9000 * 2, rel=0.02)
    assert [count for name, count in functions.items() if "function light" in name] == [pytest.approx(100000, rel=0.05)]
    assert lines["main.lua:4 for i = 1, 9000 do sum = sum + i end"] == pytest.approx(50 * 9000 * 2, rel=0.02)
    assert lines['main.lua:8 local text = ("x"):rep(320000)'] >= 50 * 10000
    folded = dict(line.rsplit(" ", 1) for line in stacks.read_text().splitlines())
    assert int(folded['main.lua:6 on("tick", function();main.lua:2 local function heavy()']) > 0
    assert instructions(tickwork("replay", recording, "--profile")) == [functions, lines]


def test_basic_is_shown_by_its_own_lines(tmp_path):
    (tmp_path / "sums.bas").write_text(BASIC)
    functions, lines = instructions(tickwork("run", tmp_path / "sums.bas", "--profile"))
    assert max(functions, key=functions.get) == "sums.bas:2 FUNCTION Heavy()"
    assert max(lines, key=lines.get).startswith("sums.bas:3 FOR i = 1")
    assert "sums.bas (top level)" in functions and not [name for name in {**functions, **lines} if "REM" in name]


@pytest.mark.parametrize("name", ["budget", "tasks"])
def test_profiling_changes_no_result(name):
    recording = ROOT / f"tests/pinned/{name}.jsonl"
    profiled = tickwork("replay", recording, "--json", "--profile")
    assert profiled.out == tickwork("replay", recording, "--json").out and instructions(profiled)[0]


def test_a_file_that_cannot_be_written_is_named(make_game, tmp_path):
    outcome = tickwork("run", make_game(""), f"--profile={tmp_path}/missing/stacks")
    assert outcome.status == 2 and "missing/stacks: No such file" in outcome.err
