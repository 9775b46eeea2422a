"""Gives a backlog secrets that recur, and a machine a table of learned values."""

import json
import os
import random
import string
import subprocess
from pathlib import Path

from measure import make_committed_repo, measure


def passwords(count: int, chance: random.Random) -> list[str]:
    return ["".join(chance.choices(string.ascii_letters + string.digits, k=24)) for _ in range(count)]


def plant(files: list[Path], below: Path, into: Path, count: int) -> list[str]:
    """Copies the backlog, with each of `count` values named in one random file and bare in two more. Returns them."""
    chance = random.Random(1)
    values = passwords(count, chance)
    texts: dict[Path, list[str]] = {file: [] for file in files}
    for value in values:
        for file, text in zip(chance.sample(files, 3), (f"DB_PASSWORD={value}", f"try {value}", value)):
            texts[file].append(text)
    for file, additions in texts.items():
        copy = into / file.relative_to(below)
        copy.parent.mkdir(parents=True, exist_ok=True)
        lines = file.read_bytes().splitlines(keepends=True)
        for text in additions:
            entry = {"type": "user", "message": {"role": "user", "content": text}}
            lines.insert(chance.randint(1, len(lines)), json.dumps(entry).encode() + b"\n")
        copy.write_bytes(b"".join(lines))
    return values


def teach(program: Path, count: int, folder: Path, env: dict[str, str]) -> None:
    """Has `count` values learned, from a session of a repository of their own."""
    repo = make_committed_repo(folder / "teacher", env)
    text = "\n".join(f"DB_PASSWORD={value}" for value in passwords(count, random.Random(2)))
    entry = {"type": "user", "sessionId": "lesson", "cwd": str(repo), "message": {"role": "user", "content": text}}
    (folder / "lesson.jsonl").write_text(json.dumps(entry) + "\n")
    measure([program, "ingest", "--into", repo, folder / "lesson.jsonl"], Path(os.devnull), env)
    if (Path(env["ANNALS_HOME"]) / "learned.table").stat().st_size < 44 * count * 0.99:
        raise SystemExit("the values were not learned")


def require_masked(values: list[str], stores: Path) -> None:
    records = [str(path) for path in stores.rglob("*.zst")]
    with subprocess.Popen(["zstd", "-dcq", *records], stdout=subprocess.PIPE) as text:
        found = subprocess.run(["rg", "-acF", *(f"-e{value}" for value in values)], stdin=text.stdout, check=False)
    if found.returncode != 1:
        raise SystemExit("a planted value is in the store")
