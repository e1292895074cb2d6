"""The journal's table of notifications: a row for each message and each of its recipients."""

import sqlite3
import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

TABLE = """
CREATE TABLE IF NOT EXISTS messages (
    number INTEGER NOT NULL, recipient TEXT NOT NULL, person TEXT NOT NULL, label TEXT NOT NULL,
    rule TEXT NOT NULL, about TEXT NOT NULL, fault TEXT NOT NULL, raised REAL NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, state TEXT NOT NULL, doubts INTEGER NOT NULL,
    reason TEXT NOT NULL, seq INTEGER NOT NULL, rivals TEXT NOT NULL,
    PRIMARY KEY (number, recipient)
) WITHOUT ROWID;
"""
DIGEST = "digest "  # before a digest's name, where that stands for a rule's
Key = tuple[int, str]
State = Literal["waiting", "sent", "failed", "readdressed"]


class Message(NamedTuple):
    number: int
    recipient: str  # a hash of the address, which is a secret
    person: str  # see Recipient
    label: str
    rule: str
    about: str  # the query that fired first, or what has the fault
    fault: Literal["", "began", "ended"]
    raised: float  # Unix time
    title: str
    body: str
    state: State = "waiting"
    doubts: int = 0  # tries after which it may have arrived
    reason: str = ""  # why it failed
    seq: int = 0  # the journal's last event when the row was written, with which it expires
    rivals: str = ""  # other rules that were like its own, and so are not it under a new name

    @classmethod
    def draft(cls, rule: str, about: str, title: str, body: str) -> "Message":
        """With no number and no recipient yet."""
        return cls(0, "", "", "", rule, about, "", time.time(), title, body)

    @property
    def key(self) -> Key:
        return self.number, self.recipient


def write(db: sqlite3.Connection, rows: Iterable[tuple[object, ...]]) -> None:
    db.execute(TABLE)
    db.executemany(f"REPLACE INTO messages VALUES ({','.join('?' * len(Message._fields))})", rows)


def of_interest(db: sqlite3.Connection, since: float, numbers: Iterable[int]) -> list[Message]:
    """The rows of these, of any that someone lacks, and of the last to, of or about each."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'messages'").fetchone():
        return []
    query = (
        "SELECT number FROM messages WHERE state = 'waiting' OR (state = 'failed' AND raised > ?) "
        "UNION SELECT max(number) FROM messages GROUP BY recipient "
        "UNION SELECT max(number) FROM messages GROUP BY rule "
        "UNION SELECT max(number) FROM messages WHERE fault <> '' GROUP BY about"
    )
    wanted = {*numbers, *(number for (number,) in db.execute(query, (since,)))}
    one = "SELECT * FROM messages WHERE number = ?"
    return [Message(*row) for number in wanted for row in db.execute(one, (number,))]


def expire(db: sqlite3.Connection) -> None:
    """A digest's last rows stay, as they say where its next period begins."""
    with db:
        db.execute(
            "DELETE FROM messages WHERE state <> 'waiting' AND seq < (SELECT min(seq) FROM events) "
            "AND number NOT IN (SELECT max(number) FROM messages WHERE rule LIKE ? GROUP BY rule)",
            (f"{DIGEST}%",),
        )
