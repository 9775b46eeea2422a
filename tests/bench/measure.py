"""Runs commands in a scratch HOME and store, and measures them."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "annals"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def measure(command: Sequence[str | Path], output: Path, env: dict[str, str] | None = None) -> Cost:
    """The cost of `command`, which must succeed. Its stdout goes to `output`."""
    with output.open("wb") as out:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=out, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{command[0]} {command[1]} exited with {child.returncode}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


@contextmanager
def scratch(home: Path | None = None) -> Iterator[tuple[Path, dict[str, str]]]:
    """A temporary folder, and an environment whose store lies in it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield folder, {"PATH": os.environ["PATH"], "HOME": str(home or folder), "ANNALS_HOME": str(folder / "stores")}


def make_repo(path: Path, env: dict[str, str]) -> Path:
    subprocess.run(["git", "init", "-q", "-b", "main", path], env=env, check=True)
    return path
