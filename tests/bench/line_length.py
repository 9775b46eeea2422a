#!/usr/bin/env python3
"""Shows how the time to redact one line grows with its length, for lines of nothing but keywords.

Eight times the length takes at most eight times as long if time is linear, and 64 times if it is quadratic.
Exits 1 if any ratio is above 16.
"""

import argparse
import json
import os
from pathlib import Path

from measure import PROGRAM, make_repo, measure, scratch

SHORT_BYTES = 1_000_000
FACTOR = 8
RUNS = 3
WORDS = ["ghp_", "sk-", "AKIA", "eyJ", "password=", "password: ", "token", "Cookie: a=", "Bearer ", "://", "://a:"]
WORDS += ["token=[", "token=a,", "cookie=!", "authorization:", "password "]
WORDS += ["a@", "1.", "aa:", "4", "/home/", ".local", "-----BEGIN ", "curl ", "mysql ", "\\", "%25", "[REDACTED:"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    program = parser.parse_args().program
    worst = 0.0
    with scratch() as (folder, env):
        repo = make_repo(folder / "repo", env)

        def seconds(word: str, size: int) -> float:
            (folder / "line").write_text(json.dumps({"text": word * (size // len(word))}) + "\n")
            command = [program, "redact", "--repo", repo, folder / "line"]
            return min(measure(command, Path(os.devnull), env).cpu for _ in range(RUNS))

        for word in WORDS:
            short, long = seconds(word, SHORT_BYTES), seconds(word, FACTOR * SHORT_BYTES)
            worst = max(worst, long / short)
            print(f"{word!r:<16}{short:6.2f} s {long:6.2f} s {long / short:6.1f}x")
    print(f"worst ratio {worst:.1f}")
    return int(worst > 2 * FACTOR)


if __name__ == "__main__":
    raise SystemExit(main())
