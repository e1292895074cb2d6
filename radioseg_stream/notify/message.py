"""The words of a notification."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from radioseg_stream.events import AlertEvent
from radioseg_stream.plumbing.plain import clock, one_line

# Chat services act on these, and not on their full-width forms.
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in "@<>&[]`*_~|\\#"}
_LONGEST, _LONGEST_TITLE = 1000, 150  # characters
_LINK = re.compile(r"^https?://.*", re.MULTILINE)


def compose(
    alerts: Sequence[AlertEvent], sentences: Sequence[str], context: str, console: str | None
) -> tuple[str, str]:
    """The title and body for one rule's alerts. People open the console at `console`."""
    first = alerts[0]
    when = first.aired.replace("T", " ") if first.aired else clock(first.start)
    lines = [*map(_inert, sentences), f"{first.station}, {when}"]
    if any(alert.relation == "update" for alert in alerts):
        lines.append("続報 / Update: this is what changed")
    if all(alert.match == "sound" for alert in alerts):
        lines.append("音のみ一致 / Only the sound matched")
    if context:
        lines.append(f"前後 / In context: {_inert(context)}")
    if console:
        lines.append(f"{console.rstrip('/')}/#/moment/{quote(first.station)}/{first.start}")
    words = _inert(", ".join(dict.fromkeys(alert.word for alert in alerts)), _LONGEST_TITLE)
    return f"{first.rule}: {words} ({first.station})", "\n".join(lines)


def compose_fault(rule: str, subject: str, trouble: str | None, since: str) -> tuple[str, str]:
    """Without a `trouble`, it is over."""
    if trouble is None:
        return f"{rule}: 復旧 / {subject} works again", f"{subject}: the fault is over\n{since}"
    return f"{rule}: 障害 / {subject} has a fault", f"{subject}: {_inert(trouble)}\nSince {since}"


def as_markdown(body: str) -> str:
    return _LINK.sub(r"[\g<0>](\g<0>)", body).replace("\n", "\n\n")


def _inert(text: str, longest: int = _LONGEST) -> str:
    text = text if len(text) <= longest else text[:longest] + "…"
    return one_line(text).translate(_INERT).replace("://", "：//")
