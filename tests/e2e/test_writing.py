"""Output that cannot be written: a full disk, a read-only folder, a reader that has gone."""

import ctypes
import json
import os
import resource
import signal
import subprocess

import pytest

from program import BINARY, tickwork

GAME = """
every(1, function() state.n = math.random(1 << 50) end)
on("join", function() error("planted") end)
after(20, room.finish)
"""
WRITERS = {
    "run": ["run", "game", "--record", "out/r.jsonl"],
    "run gzipped": ["run", "game", "--record", "out/r.jsonl.gz"],
    "lockstep": ["run", "game", "--stdio", "--record", "out/r.jsonl"],
    "profile": ["run", "game", "--profile=out/stacks"],
    "junit": ["test", "game", "--junit", "out/results.xml", "--filter", "passes"],
    "explore": ["explore", "game", "--seeds", "1", "--out", "out/found.jsonl"],
    "match": ["match", "game", "--bot", "b", "--games", "1", "--record", "out"],
    "new": ["new", "out"],
}


@pytest.fixture
def attempt(make_game, tmp_path):
    """Runs tickwork beside the folders "game" and "out", after `prepare` has run in its process."""
    make_game(GAME + "for _ = 1, 500 do end", {
        "b.lua": "", "main_test.lua": "test('passes', print) test('fails', function(t) t.room() t.ok() end)"},
        bots={"b": "b.lua"})
    (tmp_path / "out").mkdir()

    def run(arguments, prepare=None, stdout=subprocess.PIPE):
        return subprocess.run([BINARY, *arguments], cwd=tmp_path, preexec_fn=prepare, stdout=stdout, text=True,
                              stderr=subprocess.PIPE, input='{"type": "step", "ticks": 300}\n' * 2, timeout=300)
    return run


def with_space_for(size):
    def prepare():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return prepare


def without_overriding_permissions():
    drop_from_bounding_set, dac_override = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0) != 0:
        raise PermissionError("root cannot give up writing to read-only folders")


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("size", [0, 20])
def test_a_file_that_does_not_fit_is_named(attempt, writer, size):
    done = attempt(WRITERS[writer], with_space_for(size))
    assert done.returncode == 2 and "cannot write out/" in done.stderr and "File too large" in done.stderr


@pytest.mark.parametrize("writer", WRITERS)
def test_a_read_only_folder_is_named(attempt, tmp_path, writer):
    (tmp_path / "out").chmod(0o555)
    done = attempt(WRITERS[writer], without_overriding_permissions)
    assert done.returncode == 2 and " out/" in done.stderr and "Permission denied" in done.stderr


def test_a_failed_test_is_still_reported_when_its_recording_is_lost(attempt):
    done = attempt(["test", "game", "--out", "out"], with_space_for(20))
    assert done.returncode == 1 and "its recording is lost: cannot write out/" in done.stdout


def test_what_fitted_of_a_recording_replays(attempt, tmp_path):
    assert attempt(WRITERS["run"], with_space_for(1200)).returncode == 2
    end = tickwork("replay", tmp_path / "out/r.jsonl", "--json").end
    assert end["reason"] == "unfinished" and end["tick"] > 60


def test_new_leaves_nothing_in_the_way_of_the_next_try(attempt):
    assert attempt(WRITERS["new"], with_space_for(3000)).returncode == 2
    assert attempt(WRITERS["new"]).returncode == 0


@pytest.mark.parametrize("arguments", [
    ["run", "game", "--json"], ["run", "game", "--stdio"], ["replay", "r.jsonl", "--json"], ["check", "game"],
    ["diff", "r.jsonl", "r.jsonl", "--json"], ["test", "game", "--filter", "passes"], ["new", "out"],
    WRITERS["explore"], WRITERS["match"]], ids=" ".join)
def test_a_full_standard_output_is_named_once(attempt, arguments):
    attempt(["run", "game", "--record", "r.jsonl"])
    with open("/dev/full", "w") as full:
        done = attempt(arguments, stdout=full)
    assert done.returncode == 2 and done.stderr.count("cannot write to standard output") == 1


def test_a_reader_that_has_gone_stops_the_run_and_keeps_the_recording(make_game, tmp_path):
    game = make_game("every(1, function() print(('x'):rep(1000)) end)")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([BINARY, "run", game, "--for", "1e9", "--record", tmp_path / "r.gz"], stdout=writer,
                          stderr=subprocess.PIPE, text=True, timeout=300)
    os.close(writer)
    assert done.returncode == 2 and "standard output: Broken pipe" in done.stderr
    assert tickwork("replay", tmp_path / "r.gz", "--json").end["tick"] >= 60


@pytest.mark.parametrize("name", ["r.jsonl", "r.jsonl.gz"])
@pytest.mark.parametrize("source, reason", [
    ("every(1, os.time)", "unfinished"),
    ("sleep(1.9) local t = {} for _ = 1, 30 do t = { t, t } end state.t = t", "memory")])
def test_lockstep_has_recorded_what_it_answers(make_game, tmp_path, name, source, reason):
    game = make_game("after(1, os.time) " + source)
    with subprocess.Popen([BINARY, "run", game, "--stdio", "--record", tmp_path / name], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as room:
        room.stdin.write(b'{"type": "step", "ticks": %d}\n' % (120 if reason == "unfinished" else 115))
        answer = json.loads(room.stdout.readline())
        room.kill()
    end = tickwork("replay", tmp_path / name, "--json").end
    assert (end["tick"], end["reason"]) == (answer["tick"], reason)
