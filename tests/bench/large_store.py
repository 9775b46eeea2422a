#!/usr/bin/env python3
"""Makes a store of many small records, and times the verbs that need only a few of them.

The peer is `find -printf '%s %T@'` over the store's records, which is the least that a pass over all of them takes.
Exits 1 if a figure misses its goal.
"""

import argparse
import json
import os
import random
import statistics
import time
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from measure import PROGRAM, Goal, make_committed_repo, measure, report, scratch
from task import TASKS, task_lines

REPEATS = 11


def write_sessions(project: Path, repo: Path, sessions: int, threads: int) -> list[str]:
    """Returns their ids, the oldest first. That one has a task."""
    rng = random.Random(1)
    ids = [str(uuid.UUID(int=rng.getrandbits(128), version=4)) for _ in range(sessions)]
    for number, session in enumerate(ids):
        (project / session / "subagents" if threads > 1 else project).mkdir(parents=True, exist_ok=True)
        for agent in ["", *(f"a{rng.getrandbits(64):016x}" for _ in range(threads - 1))]:
            entry = {
                "type": "user",
                "sessionId": session,
                "cwd": str(repo),
                "timestamp": f"{datetime(2031, 1, 1) + timedelta(hours=number):%FT%TZ}",
                "message": {"role": "user", "content": f"Find out why test {number} fails on the build machine, and mend it"},
            } | ({"isSidechain": True, "agentId": agent} if agent else {})
            name = f"{session}/subagents/agent-{agent}.jsonl" if agent else f"{session}.jsonl"
            task = task_lines("links", session, 0) if number == 0 and not agent else ""
            (project / name).write_text(json.dumps(entry) + "\n" + task)
    return ids


def figures_of(program: Path, folder: Path, env: dict[str, str], ids: list[str]) -> dict[str, float]:
    output = folder / "out"
    repo = ["--repo", str(folder / "repo")]

    def wall(command: Sequence[str | Path], columns: str = "", repeats: int = REPEATS) -> float:
        own = env | ({"COLUMNS": columns} if columns else {})
        return 1000 * statistics.median(measure(command, output, own, quiet=True).wall for _ in range(repeats))

    peer = wall(["find", *(folder / "stores").glob("*/records"), "-printf", "%s %T@\n"], repeats=3)
    figures = {"find, ms": peer}
    # In 80 columns, ids are shortened.
    for name, words, columns, expected in (
        ("list -n 20", ["history", "list", "-n", "20"], "80", ids[-20][:8]),
        ("show PREFIX", ["history", "show", ids[1][:13]], "", "test 1 fails"),
        ("stream task", ["stream", "task", TASKS["links"]], "", "planted-0"),
    ):
        figures[f"{name}, ms"] = wall([program, *words, *repo], columns)
        figures[f"{name} / find"] = figures[f"{name}, ms"] / peer
        if expected not in output.read_text():
            raise SystemExit(f"{name} did not print {expected}")
    for name in ("list", "list --json"):
        cost = measure([program, "history", *name.split(), *repo], output, env | {"COLUMNS": "80"})
        figures |= {f"{name} / find": 1000 * cost.wall / peer, f"{name}, MB": cost.peak_bytes / 1e6}
        with output.open() as printed:
            if name == "list" and sum(1 for _ in printed) != 1 + len(ids):
                raise SystemExit("the list has not one row for each session")
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=7, help="in each session; 7 is the mean of ingest.py's backlog")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()

    with scratch() as (folder, env):
        repo = make_committed_repo(folder / "repo", env)
        ids = write_sessions(folder / "projects" / "-repo", repo, args.records // args.threads, args.threads)
        measure([args.program, "ingest", "--into", repo, folder / "projects"], folder / "out", env)
        os.sync()
        time.sleep(2)  # A folder that has only just changed is not saved in an index.
        for words in (["history", "list", "-n", "20"], ["stream", "task", TASKS["links"]]):
            cost = measure([args.program, *words, "--repo", repo], folder / "out", env, quiet=True)
            print(f"the first {words[1]}, which makes its index: {cost.wall:.2f} s, {cost.peak_bytes / 1e6:.0f} MB")
        rounds = [figures_of(args.program, folder, env, ids) for _ in range(args.rounds)]
    goals = {"list -n 20, ms": Goal(30), "show PREFIX, ms": Goal(30), "list, MB": Goal(100), "list --json, MB": Goal(100)}
    return report(rounds, goals)


if __name__ == "__main__":
    raise SystemExit(main())
