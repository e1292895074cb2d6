"""Reference stories, as Audacity saves labels."""

import math
import unicodedata
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import KINDS
from radioseg_stream.formats.builder import seconds
from radioseg_stream.formats.text import located, numbered_lines, read_text

NO_TOPIC = "none"
NOT_NEWS: dict[str, str] = {
    kind: f"({kind})" for kind in KINDS if kind != "news"
}  # in place of a topic


class Reference(NamedTuple):
    start: float
    end: float
    topics: tuple[str, ...]  # any of these is right


def read_labels(path: Path, encoding: str | None = None) -> list[Reference]:
    """`start end topic`, as Audacity saves labels. Anything after `: ` is a comment.

    A point label starts a story that lasts until the next label, or the end.
    """
    stories: list[Reference] = []
    for number, line in numbered_lines(read_text(path, encoding), path):
        if line.startswith(("\\", "#")):  # Audacity puts a label's frequency range after \
            continue
        try:
            fields = unicodedata.normalize("NFKC", line).split(maxsplit=2)
            if len(fields) < 2:
                raise ValueError("expected a start, an end and a topic, separated by tabs")
            start, end = (seconds(time.replace(",", "."), "a time") for time in fields[:2])
            if end < start:
                raise ValueError("a story must end after it starts")
        except ValueError as error:
            raise located(path, number, error) from error
        topics = "".join(fields[2:]).partition(": ")[0].removesuffix(":") or NO_TOPIC
        stories.append(Reference(start, end, tuple(each.strip() for each in topics.split("|"))))
    if not stories:
        raise RadiosegError(f"{path} has no labels")
    stories.sort()
    nexts = [*(story.start for story in stories[1:]), math.inf]
    return [
        s._replace(end=end) if s.end == s.start else s
        for s, end in zip(stories, nexts, strict=True)
        if s.topics[0] not in NOT_NEWS.values()
    ]
