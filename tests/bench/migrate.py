#!/usr/bin/env python3
"""Times re-redaction and verify against the first ingest of the same transcripts.

Each round fills a new store, verifies it, and then migrates it under a rule that matches nothing and under one that
matches in most records. Exits 1 if a figure misses its goal.
"""

import argparse
import json
import subprocess

from measure import Cost, Goal, backlog_parser, measure, report, scratch

RULES = {"rare rule": r"ACME-\d{12}", "common rule": "README"}


def one_round(args: argparse.Namespace) -> dict[str, float]:
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        output = folder / "report"
        # The rules go into a clone, which has the same store, so that REPO stays as it is.
        clone = folder / "clone"
        subprocess.run(["git", "clone", "-q", args.repo, clone], env=env, check=True)
        (clone / ".annals").mkdir(exist_ok=True)

        first = measure([args.program, "ingest", "--json", "--into", clone, args.transcripts], output, env)
        records = len(json.loads(output.read_text())["captured"])
        verify = [args.program, "history", "verify", "--json", "--repo", clone]
        costs: dict[str, Cost] = {"verify": measure(verify, output, env)}
        if records == 0 or json.loads(output.read_text())["records"] != records:
            raise SystemExit("verify did not check every transcript; does REPO own them?")
        figures = {"first ingest, wall seconds": first.wall, "first ingest, peak memory in MB": first.peak_bytes / 1e6}
        for name, regex in RULES.items():
            (clone / ".annals" / "pii.json").write_text(json.dumps({"patterns": {"added": {"regex": regex}}}))
            costs[name] = measure([args.program, "migrate", "--json", "--apply", "--into", clone], output, env)
            migrated = json.loads(output.read_text())["migrated"]
            if len(migrated) != records:
                raise SystemExit("not every record was redacted again")
            figures[f"{name}, % of records masked"] = 100 * sum(bool(item["redactions"]) for item in migrated) / records
            measure(verify, output, env)
    for name, cost in costs.items():
        figures[f"{name}, wall time / ingest"] = cost.wall / first.wall
        figures[f"{name}, peak memory / ingest"] = cost.peak_bytes / first.peak_bytes
    return figures


def main() -> int:
    parser = backlog_parser(__doc__)
    args = parser.parse_args()

    rounds = [one_round(args) for _ in range(args.rounds)]
    return report(rounds, {name: Goal(1.0) for name in rounds[0] if name.endswith("/ ingest")})


if __name__ == "__main__":
    raise SystemExit(main())
