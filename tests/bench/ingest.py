#!/usr/bin/env python3
"""Times ingest against its floor: `zstd -1 --single-thread` plus `openssl dgst -sha256` over the same files.

Each round runs the peers and annals in turn, and each figure is the median of the rounds' ratios.
Exits 1 if a figure misses its goal.
"""

import argparse
import json
import os
import statistics
from pathlib import Path

from measure import Cost, Goal, backlog_parser, measure, report, scratch
from planted import plant, require_masked, teach

FILES_A_CALL = 2000
PLANTED_VALUES = 100
KNOWN_VALUES = 10_000
GOALS = {
    "first ingest, CPU / floor": 1.5,
    "first ingest, peak memory in MB": 150.0,
    "100 planted values, CPU / floor": 2.1,
    "100 planted values, peak memory in MB": 150.0,
    "10,000 known values, CPU / first ingest": 1.1,
    "nothing new, wall time in % of the floor": 2.0,
    "store size / zstd -1": 1.1,
}


def floor_of(files: list[Path]) -> float:
    batches = [files[start : start + FILES_A_CALL] for start in range(0, len(files), FILES_A_CALL)]
    peers = (["zstd", "-1", "--single-thread", "-qc"], ["openssl", "dgst", "-sha256"])
    return sum(measure([*peer, *batch], Path(os.devnull)).cpu for peer in peers for batch in batches)


def zstd_bytes(files: list[Path], folder: Path) -> int:
    """Also brings the files into the page cache."""
    total = 0
    for start in range(0, len(files), FILES_A_CALL):
        measure(["zstd", "-1", "-qc", *files[start : start + FILES_A_CALL]], folder / "all.zst")
        total += (folder / "all.zst").stat().st_size
    return total


def ingest(args: argparse.Namespace, source: Path, folder: Path, env: dict[str, str], expected: list[str]) -> Cost:
    cost = measure([args.program, "ingest", "--json", "--into", args.repo, source], folder / "report", env)
    if [file["status"] for file in json.loads((folder / "report").read_text())["captured"]] != expected:
        raise SystemExit(f"not every file was {expected[0]}; does REPO own them all?")
    return cost


def one_round(args: argparse.Namespace, files: list[Path], peer_bytes: int, planted: Path, values: list[str]) -> dict[str, float]:
    stored_all = ["stored"] * len(files)
    # With the repository below HOME, nearly every line needs a mask, as for a real user.
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        floor = floor_of(files)
        first = ingest(args, args.transcripts, folder, env, stored_all)
        unchanged = ["unchanged"] * len(files)
        again = statistics.median(ingest(args, args.transcripts, folder, env, unchanged).wall for _ in range(5))
        stored = sum(path.stat().st_size for path in (folder / "stores").rglob("*") if path.is_file())
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        teach(args.program, KNOWN_VALUES, folder, env)
        with_table = ingest(args, args.transcripts, folder, env, stored_all)
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        with_secrets = ingest(args, planted, folder, env, stored_all)
        require_masked(values, folder / "stores")
    return {
        "floor, CPU seconds": floor,
        "first ingest, wall seconds": first.wall,
        "first ingest, cores busy": first.cpu / first.wall,
        "first ingest, CPU / floor": first.cpu / floor,
        "first ingest, peak memory in MB": first.peak_bytes / 1e6,
        "100 planted values, CPU / floor": with_secrets.cpu / floor,
        "100 planted values, peak memory in MB": with_secrets.peak_bytes / 1e6,
        "10,000 known values, CPU / first ingest": with_table.cpu / first.cpu,
        "nothing new, wall time in % of the floor": 100 * again / floor,
        "store size / zstd -1": stored / peer_bytes,
    }


def main() -> int:
    parser = backlog_parser(__doc__)
    args = parser.parse_args()

    files = sorted(args.transcripts.rglob("*.jsonl"))
    if not files:
        parser.error(f"no .jsonl file below {args.transcripts}")
    with scratch() as (folder, _):
        peer_bytes = zstd_bytes(files, folder)
        values = plant(files, args.transcripts, folder / "planted", PLANTED_VALUES)
        os.sync()
        rounds = [one_round(args, files, peer_bytes, folder / "planted", values) for _ in range(args.rounds)]

    print(f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB, {args.rounds} rounds")
    return report(rounds, {name: Goal(value) for name, value in GOALS.items()})


if __name__ == "__main__":
    raise SystemExit(main())
