"""The words of a notification."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from radioseg_stream.events import AlertEvent
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.wording import Wording

# Chat services act on these, and not on their full-width forms.
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in "@<>&[]`*_~|\\#"}
_LONGEST, _LONGEST_TITLE = 1000, 150  # characters
_LINK = re.compile(r"^https?://.*", re.MULTILINE)


def compose(
    alerts: Sequence[AlertEvent],
    sentences: Sequence[str],
    context: str,
    console: str | None,
    say: Wording,
) -> tuple[str, str]:
    """The title and body for one rule's alerts. People open the console at `console`."""
    first = alerts[0]
    when = first.aired.replace("T", " ") if first.aired else clock(first.start)
    topic = [say.name(first.topic)] * bool(first.topic)
    lines = [*map(inert, sentences), ", ".join([first.station, when, *topic])]
    if any(alert.relation == "update" for alert in alerts):
        lines.append(say("Update: this is what changed"))
    if all(alert.match == "sound" for alert in alerts):
        lines.append(say("Only the sound matched"))
    if context:
        lines.append(say("In context: {}", inert(context)))
    if console:
        lines.append(f"{console.rstrip('/')}/#/moment/{quote(first.station)}/{first.start}")
    words = inert(", ".join(dict.fromkeys(alert.word for alert in alerts)), _LONGEST_TITLE)
    return f"{first.rule}: {words} ({first.station})", "\n".join(lines)


def compose_fault(
    rule: str, subject: str, trouble: str | None, since: str, say: Wording
) -> tuple[str, str]:
    """Without a `trouble`, it is over."""
    title = f"{rule}: {say('{} has a fault' if trouble else '{} works again', subject)}"
    state = inert(trouble) if trouble else say("the fault is over")
    return title, f"{subject}: {state}\n{say('Since {}', since)}"


def as_words(page: str) -> str:
    """A digest's page, with a line for each of its rows, and its links written out."""
    page = re.sub(r'<a href="([^"]*)">(.*?)</a></b>', r"\2<br>\1<br>", page.replace("\n", ""))
    page = re.sub("<h2>.*?</h2>", "", page)  # which is its title
    lines = re.split("<(?:br|li|div|tr|h3|p)(?: [^>]*)?>", page)
    return html.unescape(
        "\n".join(filter(None, (re.sub("<[^>]*>", "", each).strip() for each in lines)))
    )


def as_markdown(body: str) -> str:
    return _LINK.sub(r"[\g<0>](\g<0>)", body).replace("\n", "\n\n")


def inert(text: str, longest: int = _LONGEST) -> str:
    text = text if len(text) <= longest else text[:longest] + "…"
    return one_line(text).translate(_INERT).replace("://", "：//")
