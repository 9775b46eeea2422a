"""Runs commands in a scratch HOME and store, and measures them."""

import argparse
import atexit
import os
import shutil
import statistics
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


@dataclass(frozen=True)
class Goal:
    value: float
    at_least: bool = False


def backlog_parser(description: str) -> argparse.ArgumentParser:
    """The command line of a benchmark over a folder of transcripts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("repo", type=Path, help="the repository that owns the transcripts; its parent is used as HOME")
    parser.add_argument("transcripts", type=Path, help="a folder of .jsonl files, each a thread of its own")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    return parser


def two_sizes_parser(description: str) -> argparse.ArgumentParser:
    """The command line of a benchmark over an input and one ten times its size."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("repo", type=Path, help="the repository that owns both inputs")
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path, help="of other sessions")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    return parser


def report(rounds: list[dict[str, float]], goals: dict[str, Goal]) -> int:
    """Prints each figure's median and range. Returns 1 if a median misses its goal."""
    status = 0
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        median = statistics.median(values)
        verdict = ""
        if goal := goals.get(name):
            missed = median < goal.value if goal.at_least else median > goal.value
            verdict = f"  goal {goal.value:g}{', MISSED' if missed else ''}"
            status |= missed
        print(f"{name:<46}{median:7.2f}  ({min(values):.2f} to {max(values):.2f}){verdict}")
    return status


def measure(
    command: Sequence[str | Path],
    output: Path,
    env: dict[str, str] | None = None,
    quiet: bool = False,
    given: Path = Path(os.devnull),
) -> Cost:
    """The cost of `command`, which must succeed. Its stdin is `given`, and its stdout goes to `output`."""
    with output.open("wb") as out, given.open("rb") as stdin:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdin=stdin, stdout=out, stderr=subprocess.DEVNULL if quiet else None, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{command[0]} {command[1]} exited with {child.returncode}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


@contextmanager
def scratch(home: Path | None = None) -> Iterator[tuple[Path, dict[str, str]]]:
    """A temporary folder, and an environment whose store lies in it.

    The records are emptied afterwards, but deleted only at exit: for minutes after a deletion, ext4 searches past
    the freed inodes for each new file, which the next round would pay for.
    """
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    yield folder, {"PATH": os.environ["PATH"], "HOME": str(home or folder), "ANNALS_HOME": str(folder / "stores")}
    for record in (folder / "stores").rglob("*.zst"):
        os.truncate(record, 0)


def make_repo(path: Path, env: dict[str, str]) -> Path:
    """A repository without a commit."""
    subprocess.run(["git", "init", "-q", "-b", "main", path], env=env, check=True)
    return path


def make_committed_repo(path: Path, env: dict[str, str]) -> Path:
    """A repository with a first commit of its own, which names its store."""
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, "commit", "-q", "--allow-empty", "-m", path], cwd=make_repo(path, env), env=env, check=True)
    return path
