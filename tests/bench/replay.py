"""How many times real time a room of 50 moving entities replays, with every hash checked."""

import json
import random
import subprocess
from pathlib import Path
from typing import Iterator

from measuring import HERE, Bench, Figure

TICKS_A_SECOND = 60
PLAYERS = 4
INPUTS_A_SECOND = 10


def records(seconds: int) -> Iterator[dict[str, object]]:
    chance = random.Random(1)
    for player in range(PLAYERS):
        yield {"tick": 1, "type": "join", "player": f"p{player}"}
        for tick in range(2 + player, seconds * TICKS_A_SECOND, TICKS_A_SECOND // INPUTS_A_SECOND):
            push = {"vx": round(chance.uniform(-100, 100), 2), "vy": round(chance.uniform(-100, 100), 2)}
            yield {"tick": tick, "type": "input", "player": f"p{player}", "name": "push", "data": push}


def record_match(bench: Bench, seconds: int) -> Path:
    inputs, recording = bench.scratch / "inputs.jsonl", bench.scratch / f"match{seconds}.jsonl"
    inputs.write_text("".join(json.dumps(record) + "\n" for record in records(seconds)))
    subprocess.run([bench.binary, "run", HERE / "bounce", "--for", str(seconds), "--inputs", inputs,
                    "--record", recording], check=True, capture_output=True)
    return recording


def measure(bench: Bench) -> Iterator[Figure]:
    seconds = 2 if bench.quick else 600
    recording = record_match(bench, seconds)
    taken = bench.cpu_seconds(bench.binary, "replay", recording)
    yield Figure("Replay of 50 moving entities and 4 players", seconds / taken, "x real time", at_least=1000)
