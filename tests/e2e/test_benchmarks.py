import subprocess
import sys

from program import BINARY, ROOT


def test_every_benchmark_still_runs():
    done = subprocess.run([sys.executable, "-B", ROOT / "tests/bench/run.py", BINARY, "--quick"],
                          capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    assert "x real time" in done.stdout
