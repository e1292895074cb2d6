"""The words of a notification."""

from urllib.parse import quote

from radioseg_stream.events import AlertEvent
from radioseg_stream.plain import clock, one_line

# Chat services act on these, and not on their full-width forms.
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in "@<>&[]`*_~|\\#"}
_LONGEST = 500  # characters from the air


def compose(alert: AlertEvent, console: str | None) -> tuple[str, str]:
    """The title and the body. `console` is the address at which people open the console."""
    when = alert.aired.replace("T", " ") if alert.aired else clock(alert.start)
    lines = [_inert(alert.text[:_LONGEST]), f"{alert.station}, {when}"]
    if alert.match == "sound":
        lines.append("音のみ一致 / Only the sound matched")
    if console:
        lines.append(f"{console.rstrip('/')}/#/moment/{quote(alert.station)}/{alert.start}")
    return f"{alert.rule}: {_inert(alert.word)} ({alert.station})", "\n".join(lines)


def _inert(text: str) -> str:
    return one_line(text).translate(_INERT).replace("://", "：//")
