"""The speed of the tools that drive a room: a training loop over --stdio, and `test`."""

import runpy
import time
from typing import Iterator

from measuring import ROOT, Bench, Figure


def measure(bench: Bench) -> Iterator[Figure]:
    train = runpy.run_path(str(ROOT / "scripts/training/train.py"))["train"]
    start = time.perf_counter()
    _, steps = train(str(bench.binary), 1 if bench.quick else 50)
    yield Figure("Training loop in Python over --stdio, 4 ticks a step", steps / (time.perf_counter() - start),
                 "steps a second")

    (bench.scratch / "main.lua").write_text("for minute = 1, 60 do sleep(60) state.minute = minute end")
    (bench.scratch / "hour_test.lua").write_text(
        "test('an hour', function(t) local room = t.room() room:advance(3600) t.equal(room.state.minute, 60) end)")
    yield Figure("`tickwork test` on an hour of a sleeping game, replay included",
                 1000 * bench.cpu_seconds(bench.binary, "test", bench.scratch), "ms")
