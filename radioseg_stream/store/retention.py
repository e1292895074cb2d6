"""Which events are old enough to be deleted.

A clock that is a year ahead looks just like a year without a daemon. So an event's age is the time
for which daemons have run since, counted on a clock that cannot be set.
"""

import sqlite3
import time

# When the event `seq` had been sent, daemons had run on this journal for `seconds`.
TABLE = "CREATE TABLE IF NOT EXISTS uptime (seconds REAL PRIMARY KEY, seq INTEGER NOT NULL)"

_STEP = 5000  # events deleted at a time, so that new ones never wait long
_SAMPLES = 2000  # about one an hour over 90 days
_EARLIEST = 1.7e9  # Unix time before any release: the clock had not been set


def expire(
    db: sqlite3.Connection, ran: float, retention: float, first_seq: int, last_seq: int
) -> bool:
    """Count `ran` more seconds, and delete some of the oldest events. True if there may be more.

    This daemon has sent the events after `first_seq`.
    """
    with db:
        (uptime,) = db.execute("SELECT max(seconds) FROM uptime").fetchone()
        if uptime is None:
            _date_by_their_own_clock(db, first_seq)
        uptime = (uptime or 0) + ran
        db.execute("REPLACE INTO uptime VALUES (?, ?)", (uptime, last_seq))
        query = "SELECT seconds, seq FROM uptime WHERE seconds <= ? ORDER BY seconds DESC LIMIT 1"
        if (old := db.execute(query, (uptime - retention,)).fetchone()) is None:
            return False
        db.execute("DELETE FROM uptime WHERE seconds < ?", old[:1])
        oldest = "SELECT seq FROM events WHERE seq <= ? ORDER BY seq LIMIT ?"
        return (
            db.execute(f"DELETE FROM events WHERE seq IN ({oldest})", (old[1], _STEP)).rowcount
            == _STEP
        )


def _date_by_their_own_clock(db: sqlite3.Connection, last: int) -> None:
    """For the events of release 0.1, which counted no uptime. None is older than one before it."""
    query = "SELECT seq, sent FROM events WHERE seq >= ? ORDER BY seq LIMIT 1"
    latest_of = "SELECT seq, sent FROM events WHERE seq <= ? ORDER BY seq DESC LIMIT 1"
    newest = db.execute(latest_of, (last,)).fetchone()
    if newest is None:
        return
    first, end, latest = db.execute(query, (0,)).fetchone()[0], min(newest[1], time.time()), 0.0
    for seq in range(first, newest[0], 1 + (newest[0] - first) // _SAMPLES):
        seq, sent = db.execute(query, (seq,)).fetchone()
        if sent > _EARLIEST:
            latest = max(latest, sent)
            db.execute("REPLACE INTO uptime VALUES (?, ?)", (min(0, latest - end), seq))
