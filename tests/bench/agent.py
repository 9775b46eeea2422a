#!/usr/bin/env python3
"""Times a page of `stream agent` from a store against one of `history show`, and again in a store ten times the size.

The larger store has the smaller one's sessions too. Each figure is over the same few sessions, whose unnamed sub-agents
all go by "general-purpose". Exits 1 if a figure misses its goal.
"""

import json
import os
import statistics
from pathlib import Path

from measure import Goal, measure, report, scratch, two_sizes_parser

SESSIONS = 9
REPEATS = 7
FORMS: list[list[str]] = [["--jsonl"], [], ["--json"]]


def ratios(program: Path, repo: Path, session: str, output: Path, envs: list[dict[str, str]]) -> list[float]:
    """The page in ms, and its ratios: to `show` for each way to print, and between the stores."""
    show: list[str | Path] = [program, "history", "show", session, "--repo", repo]
    agent: list[str | Path] = [program, "stream", "agent", "general-purpose", "--session", session, "--repo", repo]
    runs = []
    for _ in range(REPEATS):
        run = []
        for form in FORMS:
            run += [measure([*command, *form], output, envs[0], quiet=True).wall for command in (show, agent)]
        page = output.read_bytes()
        run.append(measure([*agent, "--json"], output, envs[1], quiet=True).wall)
        if output.read_bytes() != page or len(json.loads(page)["events"]) != 500:
            raise SystemExit(f"the stores do not give the same 500 events of {session}")
        runs.append(run)
    walls = [statistics.median(each) for each in zip(*runs)]
    return [walls[5] * 1000, walls[1] / walls[0], walls[3] / walls[2], walls[5] / walls[4], walls[6] / walls[5]]


def main() -> int:
    args = two_sizes_parser(__doc__).parse_args()

    def lines_in(folder: Path) -> int:
        return sum(path.read_bytes().count(b"\n") for path in folder.glob("*.jsonl"))

    sessions = [folder.parent.name for folder in sorted(args.small.rglob("subagents")) if lines_in(folder) >= 500]
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        output = folder / "out"
        envs = [env | {"ANNALS_HOME": str(folder / name)} for name in ("small", "large")]
        measure([args.program, "ingest", "--into", args.repo, args.small], output, envs[0])
        (folder / "large").mkdir()
        os.link(folder / "small" / "tag.key", folder / "large" / "tag.key")
        measure([args.program, "ingest", "--into", args.repo, args.small, args.large], output, envs[1])
        os.sync()
        names = ["page, ms", "--jsonl / show", "text / show", "--json / show", "large / small"]
        rounds = []
        for _ in range(args.rounds):
            rows = [ratios(args.program, args.repo, session, output, envs) for session in sessions[:SESSIONS]]
            figures = {name: statistics.median(column) for name, column in zip(names, zip(*rows))}
            rounds.append(figures | {"worst session and form / show": max(max(row[1:4]) for row in rows)})

    return report(rounds, {name: Goal(3) for name in names[1:4]} | {"large / small": Goal(1.3)})


if __name__ == "__main__":
    raise SystemExit(main())
