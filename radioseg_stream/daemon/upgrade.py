"""Takes over the messages that an earlier release had not delivered.

It kept no rows, only each address's position among the events, in `JOURNAL.positions` (format 1).
"""

import json
import time
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.post import Post
from radioseg_stream.events import AlertEvent
from radioseg_stream.notify.courier import DAY
from radioseg_stream.notify.message import compose
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.messages import Message

_MOST_ALERTS = 5000  # of each station


def positions_file(config: DaemonConfig) -> Path | None:
    path = Path(f"{config.journal.resolve()}.positions") if config.journal else None
    return path if path and path.is_file() else None


def carry_over(path: Path, journal: Journal, config: DaemonConfig, post: Post) -> None:
    from radioseg_stream.notify.addresses import recipients_of

    alerts = sorted(
        (
            alert
            for station in journal.stations()
            for alert in journal.latest(station, "alert", _MOST_ALERTS)
            if isinstance(alert, AlertEvent) and alert.rule
        ),
        key=lambda alert: alert.seq,
    )
    keys = {
        (name, number): blake2b(f"{name}/{address}".encode(), digest_size=12).hexdigest()
        for name, rule in config.rules.items()
        for number, address in enumerate(rule.notify, 1)
    }
    reached = _read(path, journal.stream)
    if reached is None:
        log.warning(f"{path.name} is damaged, so the last day's alerts are sent, perhaps again")
        reached = {
            "": max((a.seq for a in alerts if _sent(a) < _sent(alerts[-1]) - DAY), default=0)
        }
    # An address or a rule's name may have been changed along with the release.
    unclaimed = min((seq for key, seq in reached.items() if key not in keys.values()), default=None)
    for alert in alerts:
        words = compose([alert], [alert.text], "", config.console_link)
        message = Message.draft(alert.rule or "", alert.word, *words)._replace(raised=_sent(alert))
        name = post.rule_of(message) or ""
        post.post(
            message,
            [
                recipient
                for number, address in enumerate(config.rules[name].notify if name else (), 1)
                if (seq := reached.get(keys[name, number], unclaimed)) is not None
                and seq < alert.seq
                for recipient in recipients_of(address, f"{name}, address {number}")
            ],
        )


def _read(path: Path, stream: str) -> dict[str, int] | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        kept = json.loads(path.read_bytes())
        return {key: int(seq) for key, seq in kept["at"].items() if kept["stream"] == stream}
    return None


def _sent(alert: AlertEvent) -> float:
    return datetime.fromisoformat(alert.wall_time).timestamp() if alert.wall_time else time.time()
