"""How soon a server is back with 100 rooms that had been played for ten minutes."""

import json
import time
from typing import Iterator

from measuring import Bench, Figure
from replay import record_match
from servers import Tickwork


def measure(bench: Bench) -> Iterator[Figure]:
    header, *lines, _end = record_match(bench, 2 if bench.quick else 600).read_text().splitlines(keepends=True)
    folder = bench.scratch / "data/recordings"
    folder.mkdir(parents=True)
    codes = [f"ROOM{number:04}" for number in range(2 if bench.quick else 100)]
    for code in codes:
        hosted = json.loads(header) | {"host": {"room": code}}
        (folder / f"{code}.jsonl").write_text(json.dumps(hosted) + "\n" + "".join(lines))
    start = time.monotonic()
    server = Tickwork(bench, folder.parent)
    try:
        with server.join(codes[len(codes) // 2]).socket:
            yield Figure("Recovery of A after ten minutes: a room that a client waits for", time.monotonic() - start,
                         "s", at_most=2)
        while (metrics := server.metrics())["rooms_recovering"] > 0:
            time.sleep(0.05)
        assert metrics["rooms"] == len(codes)
        yield Figure("Recovery of A after ten minutes: all rooms", time.monotonic() - start, "s", at_most=60)
    finally:
        server.stop()
