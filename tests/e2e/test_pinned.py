"""The recordings in tests/pinned must replay to their hashes for ever. See docs/determinism.md."""

import pytest

from program import ROOT, read_lines, tickwork

PINNED = ROOT / "tests" / "pinned"
GAMES = sorted(main.parent.name for main in PINNED.glob("*/main.*"))


@pytest.mark.parametrize("name", GAMES)
def test_a_pinned_recording_replays_to_its_hash(name):
    recording = PINNED / f"{name}.jsonl"
    replayed = tickwork("replay", recording, "--json")
    assert replayed.end["hash"] == read_lines(recording)[-1]["hash"]
    assert replayed.end["reason"] == "finished"
    assert all("instruction" in fault["text"] for fault in replayed.of_type("fault"))

    inputs = PINNED / name / "inputs.jsonl"
    fresh = tickwork("run", PINNED / name, "--json", *(["--inputs", inputs] if inputs.exists() else []))
    assert fresh.lines == replayed.lines
