#!/usr/bin/env python3
"""Times `history search` for a rare literal against `zstd -dc` and `rg -z` over the same records.

Three sessions that hold the literal are added to the backlog's store. Exits 1 if a figure misses its goal.
"""

import json
import os
from pathlib import Path

from measure import Goal, backlog_parser, measure, report, scratch

LITERAL = "the flux capacitor leaks"
PLANTED = 3


def main() -> int:
    args = backlog_parser(__doc__).parse_args()
    with scratch(home=args.repo.resolve().parent) as (folder, env):
        output, planted = folder / "out", folder / "planted"
        planted.mkdir()
        for number in range(PLANTED):
            entry = {"type": "user", "sessionId": f"s-{number}", "cwd": str(args.repo.resolve())}
            (planted / f"s-{number}.jsonl").write_text(json.dumps(entry | {"message": {"content": LITERAL}}) + "\n")
        measure([args.program, "ingest", "--into", args.repo, args.transcripts, planted], output, env)
        os.sync()
        records = sorted((folder / "stores").rglob("*.jsonl.zst"))
        rounds = []
        for _ in range(args.rounds):
            unpack = measure(["zstd", "-dcq", *records], Path(os.devnull)).wall
            ripgrep = measure(["rg", "-zFl", LITERAL, *records], output).wall
            found_by_peer = len(output.read_bytes().splitlines())
            ours = measure([args.program, "history", "search", LITERAL, "--json", "--repo", args.repo], output, env)
            if [found_by_peer, len(json.loads(output.read_bytes())["matches"])] != [PLANTED, PLANTED]:
                raise SystemExit(f"not exactly {PLANTED} matches")
            rounds.append(
                {
                    "search, s": ours.wall,
                    "search / zstd -dc": ours.wall / unpack,
                    "search / rg -z": ours.wall / ripgrep,
                    "search, MB": ours.peak_bytes / 1e6,
                }
            )
    return report(rounds, {"search / zstd -dc": Goal(0.65), "search / rg -z": Goal(1), "search, MB": Goal(100)})


if __name__ == "__main__":
    raise SystemExit(main())
