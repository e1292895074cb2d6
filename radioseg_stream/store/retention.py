"""Which events are old enough to be deleted.

A clock that is a year ahead looks just like a year without a daemon. So an event's age is the time
for which daemons have run since, counted on a clock that cannot be set.
"""

import sqlite3

from radioseg_stream.store import migrations

# When the event `seq` had been sent, daemons had run on this journal for `seconds`.
TABLE = "CREATE TABLE IF NOT EXISTS uptime (seconds REAL PRIMARY KEY, seq INTEGER NOT NULL)"

_STEP = 5000  # events deleted at a time, so that new ones never wait long


def expire(
    db: sqlite3.Connection, ran: float, retention: float, first_seq: int, last_seq: int
) -> bool:
    """Count `ran` more seconds, and delete some of the oldest events. True if there may be more.

    This daemon has sent the events after `first_seq`.
    """
    with db:
        (uptime,) = db.execute("SELECT max(seconds) FROM uptime").fetchone()
        if uptime is None:
            migrations.count_uptime(db, first_seq)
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
