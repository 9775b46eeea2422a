#!/usr/bin/env python3
"""Ingests each folder of transcripts into a store of its own, and times the verbs that must stay quick in it.

Time is linear if the ratio to the floor, which is that of ingest.py, is the same at each size.
Exits 1 if a figure misses its goal.
"""

import argparse
import json
import os
import statistics
from collections.abc import Sequence
from pathlib import Path

from ingest import floor_of
from measure import PROGRAM, Goal, measure, report, scratch

MANY_FILES = 50_000
SMALL_FILES = 20_000


def quick_verbs(args: argparse.Namespace, folder: Path, env: dict[str, str], session: str) -> dict[str, float]:
    def milliseconds(words: Sequence[str | Path], given: Path = Path(os.devnull)) -> float:
        runs = (measure([args.program, *words], Path(os.devnull), env, quiet=True, given=given) for _ in range(5))
        return 1000 * statistics.median(run.wall for run in runs)

    def hook(number: int) -> float:
        name = f"hooked-{number}"
        entry = {"type": "user", "sessionId": name, "cwd": str(args.repo.resolve()), "message": {"content": "hi"}}
        transcript = folder / name / f"{name}.jsonl"
        transcript.parent.mkdir()
        transcript.write_text(json.dumps(entry) + "\n")
        (folder / "event").write_text(json.dumps({"session_id": name, "transcript_path": str(transcript)}))
        cost = measure([args.program, "capture", "hook", "--into", args.repo], folder / "out", env, given=folder / "event")
        measure([args.program, "history", "export", "--repo", args.repo, name], folder / "out", env)
        return 1000 * cost.wall

    return {
        "list, ms": milliseconds(["history", "list", "--repo", args.repo]),
        "show by id, ms": milliseconds(["history", "show", "--repo", args.repo, session]),
        "show by prefix, ms": milliseconds(["history", "show", "--repo", args.repo, session[:-4]]),
        "hook of a new session, ms": statistics.median(hook(number) for number in range(5)),
        "--version, ms": milliseconds(["--version"]),
        "git --version, ms": 1000 * statistics.median(measure(["git", "--version"], folder / "out").wall for _ in range(5)),
    }


def figures_of(args: argparse.Namespace, transcripts: Path, files: list[Path]) -> dict[str, float]:
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        # The first passes fill the page cache. At 10 GB, even the second is slower than the later ones.
        floor = min(floor_of(files) for _ in range(4))
        # Through GNU time, since a child of this script would start with the script's own peak memory.
        peaks = folder / "peaks"
        command = ["/usr/bin/time", "-f", "%M", "-ao", peaks, args.program, "ingest", "--json", "--into", args.repo, transcripts]
        first = measure(command, folder / "first", env)
        again = sorted((measure(command, Path(os.devnull), env) for _ in range(3)), key=lambda cost: cost.wall)[1]
        walk = statistics.median(measure(["find", transcripts, "-printf", "%s %T@\n"], Path(os.devnull)).wall for _ in range(3))
        captured = json.loads((folder / "first").read_text())["captured"]
        if [file["status"] for file in captured] != ["stored"] * len(files):
            raise SystemExit("not every file was stored; does REPO own them all?")
        session = next(file["session_id"] for file in captured if not file["agent_id"])
        return {
            "ingest, wall seconds": first.wall,
            "ingest, cores busy": first.cpu / first.wall,
            "ingest, CPU / floor": first.cpu / floor,
            "nothing new, wall seconds": again.wall,
            "nothing new / find": again.wall / walk,
            "peak memory in MB": max(map(int, peaks.read_text().split())) * 1024 / 1e6,
            **quick_verbs(args, folder, env, session),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="the repository that owns the transcripts; its parent is used as HOME")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()
    status = 0
    for transcripts in args.folders:
        files = sorted(transcripts.rglob("*.jsonl"))
        print(f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
        goals = {"peak memory in MB": Goal(300 if len(files) > MANY_FILES else 150), "ingest, CPU / floor": Goal(2.5)}
        goals |= {"nothing new / find": Goal(4)} if len(files) >= SMALL_FILES else {}
        status |= report([figures_of(args, transcripts, files) for _ in range(args.rounds)], goals)
    return status


if __name__ == "__main__":
    raise SystemExit(main())
