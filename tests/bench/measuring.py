"""What the benchmarks share."""

import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@dataclass
class Figure:
    label: str
    value: float
    unit: str
    at_least: Optional[float] = None
    at_most: Optional[float] = None

    def __str__(self) -> str:
        number = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.2f}"
        line = f"{self.label:<64} {number:>10} {self.unit}"
        if self.at_least is not None:
            line += f"  (goal: at least {self.at_least:,}{'' if self.value >= self.at_least else '; MISSED'})"
        if self.at_most is not None:
            line += f"  (goal: at most {self.at_most:,}{'' if self.value <= self.at_most else '; MISSED'})"
        return line


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds_of(command: Sequence[object]) -> float:
    """User and system."""
    before = children_cpu_seconds()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed: {done.stderr}")
    return children_cpu_seconds() - before


@dataclass
class Bench:
    binary: Path
    scratch: Path
    quick: bool

    def cpu_seconds(self, *command: object) -> float:
        return self.cpu_seconds_in_turn(command)[0]

    def cpu_seconds_in_turn(self, *commands: Sequence[object]) -> list[float]:
        """The least that each took in seven runs. They take turns, since a shared machine's speed drifts."""
        rounds = [[cpu_seconds_of(command) for command in commands] for _ in range(1 if self.quick else 7)]
        return [min(times) for times in zip(*rounds)]
