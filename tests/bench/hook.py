#!/usr/bin/env python3
"""Times `capture hook` after 100 KB is appended to a stored transcript, against `openssl dgst -sha256` of that file.

Exits 1 if the figure misses its goal.
"""

import argparse
import json
import os
import shutil
from pathlib import Path

from measure import PROGRAM, Goal, measure, report, scratch

APPENDED_BYTES = 100_000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="the repository that owns the transcript; its parent is used as HOME")
    parser.add_argument("transcript", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()

    with scratch(home=args.repo.resolve().parent) as (folder, env), args.transcript.open("rb") as source:
        output, transcript, hook_input = folder / "out", folder / "project" / "long.jsonl", folder / "input"
        transcript.parent.mkdir()
        shutil.copy(args.transcript, transcript)
        hook_input.write_text(json.dumps({"hook_event_name": "Stop", "transcript_path": str(transcript)}))
        hook: list[str | Path] = [args.program, "capture", "hook", "--into", args.repo]
        measure(hook, output, env, given=hook_input)
        rounds = []
        for _ in range(args.rounds):
            with transcript.open("ab") as grown:
                grown.writelines(source.readlines(APPENDED_BYTES))
            os.sync()
            peer = measure(["openssl", "dgst", "-sha256", transcript], output).wall
            ours = measure(hook, output, env, given=hook_input).wall
            rounds.append({"openssl, ms": peer * 1000, "hook, ms": ours * 1000, "hook / openssl": ours / peer})
        measure([args.program, "history", "list", "--json", "--repo", args.repo], output, env)
        if [record["lines"] for record in json.loads(output.read_bytes())["records"]] != [
            transcript.read_bytes().count(b"\n")
        ]:
            raise SystemExit("the store does not have every line in one record; does REPO own the transcript?")

    return report(rounds, {"hook / openssl": Goal(2.5)})


if __name__ == "__main__":
    raise SystemExit(main())
