#!/usr/bin/env python3
"""Measures how many secrets `annals redact` finds, and how much harmless text it spares, on recall_cases.toml.

A secret is found only if no 6 consecutive characters of its marked part survive (all of it, if it is shorter).
The cases are model-labelled. Misses do not fail the run; output that is not one JSON line for each case does.
"""

import argparse
import json
import random
import re
import string
import tomllib
from pathlib import Path

from measure import PROGRAM, make_repo, measure, scratch

CASES = Path(__file__).with_name("recall_cases.toml")
WINDOW = 6
MARKED = re.compile("«(.*?)»", re.DOTALL)
MASK = re.compile(r"\[REDACTED:[^\]:]+:[0-9a-f]{8}\]")
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {"alnum": ALNUM, "b64": ALNUM + "+/", "url": ALNUM + "-_", "pw": ALNUM + "!#%*+-_^@"}
ALPHABETS |= {"hex": "0123456789abcdef", "HEX": "0123456789ABCDEF", "digit": string.digits}
ALPHABETS |= {"lower": string.ascii_lowercase, "b36": string.ascii_lowercase + string.digits}
ALPHABETS |= {"b32": string.ascii_uppercase + "234567", "bech32": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"}
WORDS = "marble falcon juniper lantern walnut thistle copper meadow biscuit glacier saffron pelican".split()
NAMES = "halvorsen okonkwo marchetti tanigawa dubrovsky fairweather quintero lindqvist".split()
FIELD = re.compile(r"\{(?:(" + "|".join(ALPHABETS) + r"|pem|card):(\d+)|(nl|uuid|octet|word|Word|name|))\}")


def expand(kind: str, size: int, rng: random.Random) -> str:
    if kind in ALPHABETS:
        return "".join(rng.choices(ALPHABETS[kind], k=size))
    if kind == "pem":
        return "\n".join(expand("b64", 64, rng) for _ in range(size))
    if kind == "uuid":
        return "-".join(expand("hex", length, rng) for length in (8, 4, 4, 4, 12))
    if kind == "card":
        digits = str(size) + expand("digit", (14 if size in (34, 37) else 15) - len(str(size)), rng)
        total = sum(sum(divmod(int(digit) * (2 - i % 2), 10)) for i, digit in enumerate(reversed(digits)))
        return digits + str(-total % 10)
    word = rng.choice(WORDS)
    simple = {"word": word, "Word": word.title(), "name": rng.choice(NAMES), "octet": str(rng.randint(11, 249))}
    return (simple | {"nl": "\n", "": ""})[kind]


def fill(template: str, seed: int) -> str:
    """Each template has its own generator, so that adding a case changes no other."""
    rng = random.Random(f"{seed} {template}")
    text = FIELD.sub(lambda field: expand(field[1] or field[3], int(field[2] or 0), rng), template)
    return re.sub(r"\{fours(.)(\d{16})\}", lambda field: field[1].join(re.findall("....", field[2])), text)


def unmarked(case: str) -> str:
    return MARKED.sub(r"\1", case)


def survives(case: str, output: str) -> bool:
    """Whether a piece of a marked value is in `output` more often than in the text around the value."""
    around, left = MARKED.sub("\0", case), MASK.sub("\0", output)
    pieces = (value[i : i + WINDOW] for value in MARKED.findall(case) for i in range(max(1, len(value) - WINDOW + 1)))
    return any(left.count(piece) > around.count(piece) for piece in pieces)


def redact(program: Path, texts: list[str]) -> list[str]:
    with scratch() as (folder, env):
        repo = make_repo(folder / "repo", env)
        lines = [json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts]
        (folder / "in.jsonl").write_text("".join(lines), encoding="utf-8")
        measure([program, "redact", "--repo", repo, folder / "in.jsonl"], folder / "out.jsonl", env)
        output = (folder / "out.jsonl").read_bytes().splitlines()
    if len(output) != len(texts):
        raise SystemExit(f"{len(texts)} lines went in, but {len(output)} came out")
    results: list[str] = []
    for number, line in enumerate(output, 1):
        try:
            results.append(json.loads(line)["text"])
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"output line {number} is not a valid JSON record: {error!r}") from error
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each failing template and what became of it")
    args = parser.parse_args()
    groups: dict[str, list[str]] = tomllib.loads(CASES.read_text(encoding="utf-8"))
    cases = [(group, template, fill(template, args.seed)) for group in groups for template in groups[group]]
    for group, template, case in cases:
        if (group == "harmless") == bool(MARKED.search(case)):
            raise SystemExit(f"wrongly marked for {group}: {template}")
    outputs = redact(args.program, [unmarked(case) for _, _, case in cases])
    failed: dict[str, list[str]] = {group: [] for group in groups}
    for (group, template, case), output in zip(cases, outputs):
        if (output != case) if group == "harmless" else survives(case, output):
            failed[group].append(f"    {template}\n      -> {output[:200]!r}")
    for group, templates in groups.items():
        passed, verb = len(templates) - len(failed[group]), "unchanged" if group == "harmless" else "found"
        print(f"{group:<12}{passed:4}/{len(templates):<4}{passed / len(templates):7.1%} {verb}")
        if args.misses and failed[group]:
            print("\n".join(failed[group]))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
