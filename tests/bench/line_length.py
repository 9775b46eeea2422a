#!/usr/bin/env python3
"""Shows how the time to redact one line grows with its length, for lines of nothing but keywords.

Eight times the length takes at most eight times as long if time is linear, and 64 times if it is quadratic.
Then it ingests a prompt of 200 MB with masks to make, as code and as JSON. Exits 1 if any ratio is above 16, or if
the code takes over four times its size.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from measure import PROGRAM, make_committed_repo, measure, scratch

SHORT_BYTES = 1_000_000
FACTOR = 8
RUNS = 3
HUGE_BYTES = 200_000_000
CODE = '    print("one row of a long listing", row)\n' * 40 + "# /home/kim/notes\n"
WORDS = ["ghp_", "sk-", "AKIA", "eyJ", "password=", "password: ", "token", "Cookie: a=", "Bearer ", "://", "://a:"]
WORDS += ["token=[", "token=a,", "cookie=!", "authorization:", "password "]
WORDS += ["'-a',", "\\'-a', ", "- -a\n", "kty:", "{kty:", "'kind':'Secret',", "tokens=a,", "tokens:\n- "]
WORDS += ['"token",', "'token')", 'token a="b"', "token\n", "jwt.sign(", ".login("]
WORDS += ["curl -u a:b1c2 ", "ssh-keygen ", "ssh-keygen -N a1b2 ", "ldapadd ", "http "]
WORDS += ["a@", "1.", "aa:", "4", "/home/", ".local", "-----BEGIN ", "curl ", "mysql ", "\\", "%25", "[REDACTED:"]


def memory_ratio(program: Path, repo: Path, env: dict[str, str], text: str) -> float:
    """The line is written in pieces, since a child's peak memory starts from its parent's."""
    piece = json.dumps(text)[1:-1]
    transcript = repo.parent / "s-1.jsonl"
    with transcript.open("w") as out:
        out.write(f'{{"type":"user","sessionId":"s-1","cwd":{json.dumps(str(repo))},"message":{{"content":"')
        out.writelines(piece for _ in range(HUGE_BYTES // len(piece)))
        out.write('"}}\n')
    new_store = {**env, "ANNALS_HOME": tempfile.mkdtemp(dir=repo.parent)}
    return measure([program, "ingest", "--into", repo, transcript], Path(os.devnull), new_store).peak_bytes / HUGE_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    program = parser.parse_args().program
    worst = 0.0
    with scratch() as (folder, env):
        repo = make_committed_repo(folder / "repo", env)
        memory = memory_ratio(program, repo, env, CODE)
        nested_memory = memory_ratio(program, repo, env, json.dumps({"text": CODE}) + "\n")

        def seconds(word: str, size: int) -> float:
            (folder / "line").write_text(json.dumps({"text": word * (size // len(word))}) + "\n")
            command = [program, "redact", "--repo", repo, folder / "line"]
            return min(measure(command, Path(os.devnull), env).cpu for _ in range(RUNS))

        for word in WORDS:
            short, long = seconds(word, SHORT_BYTES), seconds(word, FACTOR * SHORT_BYTES)
            worst = max(worst, long / short)
            print(f"{word!r:<16}{short:6.2f} s {long:6.2f} s {long / short:6.1f}x")
    print(f"worst ratio {worst:.1f}")
    print(f"ingest of a huge line, memory / line {memory:.1f}")
    print(f"the same for JSON inside a string {nested_memory:.1f}")
    return int(worst > 2 * FACTOR or memory > 4)


if __name__ == "__main__":
    raise SystemExit(main())
