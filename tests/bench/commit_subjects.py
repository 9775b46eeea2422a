"""How often a commit's subject finds the session that made it, for `history find` and for plain BM25 by message.

The sessions are read through `history export`, cut after each call that runs `git commit -m`, and written again as
Claude Code sessions of one repository. A subject's right answer is the part that ends with its call; all other parts
and sessions compete with it. Both rankers get the same prompts, replies and calls' main arguments.

Few real sessions have a commit, so whole sessions are also looked for by the titles that their harnesses gave them.
"""

import json
import re
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from measure import make_committed_repo, scratch

SUBJECT = re.compile(r"""git (?:-C \S+ )?commit\b[^\n]*? -a?m\s*(?:"\$\(cat <<-?'?\w+'?\n|["'])([^\n"]+)""")


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    tool: str | None


@dataclass
class Part:
    messages: list[Message] = field(default_factory=list)
    subject: str | None = None


def output_of(command: list[str | Path], env: dict[str, str]) -> str:
    """A corpus has files that are refused, which is exit 3."""
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr)
    return done.stdout


def sessions_in(program: Path, corpora: list[Path]) -> Iterator[Part]:
    """A session's subject is its title, if no message has that."""
    with scratch() as (folder, env):
        repo = make_committed_repo(folder / "repo", env)
        ingest: list[str | Path] = [program, "ingest", "--json", "--into", repo, *corpora]
        orphans = json.loads(output_of([*ingest, "--dry-run"], env))["orphans"]
        ids = sorted({orphan["session_id"] for orphan in orphans})
        output_of([*ingest, *(f"--adopt={each}" for each in ids)], env)
        listing = json.loads(output_of([program, "history", "list", "--json", "--repo", repo], env))
        titles = {record["session_id"]: record["title"] for record in listing["records"] if not record["agent_id"]}
        for session in sorted({record["session_id"] for record in listing["records"]}):
            lines = output_of([program, "history", "export", "--format", "events", "--repo", repo, session], env)
            rows = [json.loads(line) for line in lines.split("\n") if line]
            rows.sort(key=lambda row: row["timestamp"] or "")
            messages = [
                Message(row["role"], row["text"], row["tool"])
                for row in rows
                if row["kind"] in ("message", "call") and row["role"] != "system" and row["text"]
            ]
            title = titles.get(session) or ""
            start = " ".join(title.lower().rstrip("….").split())[:30]
            is_quoted = any(start in " ".join(each.text.lower().split()) for each in messages)
            if messages:
                yield Part(messages, None if is_quoted else title)


def parts_of(session: list[Message], withholds: bool) -> list[Part]:
    """With `withholds`, leaves out the committing calls, the replies just after, and all that quotes a subject."""
    subjects = [found[1].strip() if each.tool and (found := SUBJECT.search(each.text)) else None for each in session]
    quoted = [subject.lower() for subject in subjects if subject]
    parts = [Part()]
    follows_commit = False
    for message, subject in zip(session, subjects):
        follows_commit = subject is not None or (follows_commit and message.role == "assistant" and not message.tool)
        if not withholds or not (follows_commit or any(each in message.text.lower() for each in quoted)):
            parts[-1].messages.append(message)
        if subject:
            parts[-1].subject = subject
            parts.append(Part())
    return [part for part in parts if part.messages]


def write_part(part: Part, session_id: str, repo: Path, folder: Path) -> None:
    with (folder / f"{session_id}.jsonl").open("w") as out:
        for message in part.messages:
            call = {"type": "tool_use", "name": message.tool, "input": {"command": message.text}}
            content = [call if message.tool else {"type": "text", "text": message.text}]
            entry = {"type": message.role, "sessionId": session_id, "cwd": str(repo), "message": {"content": content}}
            out.write(json.dumps(entry) + "\n")


def plain_ranker(parts: list[Part]) -> Callable[[str], list[int]]:
    """FTS5's own BM25 with stemming, for any of the words. A session ranks as its best message."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE messages USING fts5(text, part UNINDEXED, tokenize='porter unicode61')")
    for number, part in enumerate(parts):
        database.executemany("INSERT INTO messages VALUES (?, ?)", [(each.text, number) for each in part.messages])

    def rank(subject: str) -> list[int]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", subject))
        rows = database.execute("SELECT part FROM messages WHERE messages MATCH ? ORDER BY rank", [match])
        return list(dict.fromkeys(row[0] for row in rows))

    return rank


def rates_of(parts: list[Part], rank: Callable[[str], list[int]]) -> dict[str, float]:
    """A commit that was tried again has several parts, and any of them is right."""
    subjects = sorted({part.subject for part in parts if part.subject})
    found = [[parts[number].subject == subject for number in rank(subject)[:5]] for subject in subjects]
    return {
        "first five, %": 100 * sum(any(each) for each in found) / len(subjects),
        "first, %": 100 * sum(any(each[:1]) for each in found) / len(subjects),
    }


def evaluate(program: Path, parts: list[Part]) -> dict[str, float]:
    with scratch() as (folder, env):
        repo = make_committed_repo(folder / "repo", env)
        (logs := folder / "logs").mkdir()
        for number, part in enumerate(parts):
            write_part(part, f"s-{number}", repo, logs)
        output_of([program, "ingest", "--into", repo, logs], env)

        def rank(subject: str) -> list[int]:
            found = json.loads(output_of([program, "history", "find", "--json", "--repo", repo, "--", subject], env))
            return [int(session["session_id"].removeprefix("s-")) for session in found["sessions"]]

        figures = {"sessions": float(len(parts)), "subjects": len({part.subject for part in parts} - {None})}
        for name, ranker in (("find", rank), ("plain BM25", plain_ranker(parts))):
            figures |= {f"{name}, {rate}": value for rate, value in rates_of(parts, ranker).items()}
        return figures


def figures_of(program: Path, corpora: list[Path]) -> dict[str, float]:
    sessions = list(sessions_in(program, corpora))
    figures = {f"titles: {figure}": value for figure, value in evaluate(program, sessions).items()}
    for name, withholds in (("call withheld", True), ("call kept", False)):
        parts = [part for session in sessions for part in parts_of(session.messages, withholds)]
        figures |= {f"{name}: {figure}": value for figure, value in evaluate(program, parts).items()}
    return figures
