#!/usr/bin/env python3
"""Times the verbs that are about the whole machine: `ingest --all-repos`, `status` and `history stats --all-repos`.

The ingest is compared with a plain one of the same files, which then all belong to one repository: the folders that
the sessions ran in are made repositories for the one, and subfolders of a repository for the other. Exits 1 if a
figure misses its goal.
"""

import argparse
import json
import os
import shutil
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from measure import PROGRAM, Cost, Goal, make_committed_repo, measure, report, scratch

REPEATS = 5
GOALS = {
    "all repositories / one, wall time": Goal(1.1),
    "all repositories / one, CPU": Goal(1.1),
    "status with nothing new, ms": Goal(150),
    "stats --all-repos, ms": Goal(150),
}


@contextmanager
def repositories(roots: list[Path], env: dict[str, str]) -> Iterator[None]:
    """Makes each of `roots` a repository with a root commit of its own, for a while."""
    try:
        for root in roots:
            make_committed_repo(root, env)
        os.sync()
        yield
    finally:
        for root in roots:
            shutil.rmtree(root / ".git", ignore_errors=True)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise SystemExit(message)


def median_ms(command: Sequence[str | Path], output: Path, env: dict[str, str]) -> float:
    return 1000 * statistics.median(measure(command, output, env).wall for _ in range(REPEATS))


def into_one(args: argparse.Namespace, files: int) -> tuple[Cost, object]:
    """The cost of the ingest, and the tokens that the store then has."""
    with scratch(home=args.projects.parent) as (folder, env), repositories([args.projects], env):
        output = folder / "out"
        cost = measure([args.program, "ingest", "--json", "--into", args.projects, args.transcripts], output, env)
        stored = [file["status"] for file in json.loads(output.read_bytes())["captured"]]
        require(stored == ["stored"] * files, "not every file was stored; did each session run below PROJECTS?")
        measure([args.program, "history", "stats", "--project", "--json", "--repo", args.projects], output, env)
        return cost, json.loads(output.read_bytes())["tokens"]


def one_round(args: argparse.Namespace, roots: list[Path], files: int) -> dict[str, float]:
    one, tokens = into_one(args, files)
    with scratch(home=args.projects.parent) as (folder, env), repositories(roots, env):
        output = folder / "out"
        spread = measure([args.program, "ingest", "--json", "--all-repos", args.transcripts], output, env)
        reports = json.loads(output.read_bytes())["repositories"]
        stored = [file["status"] for each in reports for file in each["captured"]]
        require(len(reports) == len(roots) and stored == ["stored"] * files, "not every repository got its files")
        os.sync()

        env |= {"CLAUDE_CONFIG_DIR": str(args.transcripts), "CODEX_HOME": str(args.transcripts)}
        status_ms = median_ms([args.program, "status", "--json", "--strict"], output, env)
        status = json.loads(output.read_bytes())
        require(len(status["repositories"]) == len(roots) and status["active"] == 0, "status found something new")
        stats_ms = median_ms([args.program, "history", "stats", "--all-repos", "--json"], output, env)
        require(json.loads(output.read_bytes())["tokens"] == tokens, "the stores' tokens are not those of the one store")
    return {
        "one repository, wall seconds": one.wall,
        "all repositories, wall seconds": spread.wall,
        "all repositories, cores busy": spread.cpu / spread.wall,
        "all repositories, peak memory in MB": spread.peak_bytes / 1e6,
        "all repositories / one, wall time": spread.wall / one.wall,
        "all repositories / one, CPU": spread.cpu / one.cpu,
        "status with nothing new, ms": status_ms,
        "stats --all-repos, ms": stats_ms,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="holds the empty folders that the sessions ran in; its parent is used as HOME")
    parser.add_argument("transcripts", type=Path, help="holds projects/ as Claude Code has it, and sessions/ as Codex has it")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()
    args.projects, args.transcripts = args.projects.resolve(), args.transcripts.resolve()

    roots = sorted(args.projects.iterdir())
    if not roots or any(not root.is_dir() or root.name == ".git" or any(root.iterdir()) for root in roots):
        parser.error(f"{args.projects} must hold empty folders and nothing else, since repositories are made and removed there")
    files = sorted(args.transcripts.rglob("*.jsonl"))
    if not files or any(file.relative_to(args.transcripts).parts[0] not in ("projects", "sessions") for file in files):
        parser.error(f"{args.transcripts} must have .jsonl files, all below projects/ and sessions/")
    size = sum(len(file.read_bytes()) for file in files)  # Also brings the files into the page cache.
    rounds = [one_round(args, roots, len(files)) for _ in range(args.rounds)]

    print(f"{len(files)} files, {size / 1e6:.0f} MB, {len(roots)} repositories, {args.rounds} rounds")
    return report(rounds, GOALS)


if __name__ == "__main__":
    raise SystemExit(main())
