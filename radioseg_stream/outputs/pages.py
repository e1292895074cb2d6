"""What the report, the digest and the console share: one page, and the lines of a transcript."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import jinja2

from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.matching import Hit, Match
from radioseg_stream.store.pieces import Piece
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

Kind = Literal["report", "digest", "console"]

_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "report": ("query", "chart", "report"),
    "digest": ("digest",),
    "console": ("digest", "views", "console"),
}
_REASONS, _READ = 6, 100  # words; and units


@dataclass(frozen=True)
class Line:
    """A unit. `parts` make up its text, each with the way in which it matched, if it did."""

    start: float
    end: float
    parts: list[tuple[str, Match | None]]


def single_page(kind: Kind, title: str, data: object) -> str:
    """It holds its script and styles, and may load nothing from another host."""
    script = "\n".join(
        _asset(f"{name}.js") for name in ("words", "common", "story", *_SCRIPTS[kind])
    )
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_asset("page.html")).render(
        kind=kind,
        title=title,
        data=data,
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def reasons_for(piece: Piece, vocabulary: Vocabulary) -> list[str]:
    """The words of its text that speak most for the topic that it was given."""
    topic, reasons = getattr(piece.event, "topic", None), Counter[str]()
    for unit in piece.units[:_READ] if topic else ():
        text = words_of(unit, vocabulary)
        if topic in vocabulary.topics and set(unit.scores) <= set(vocabulary.topics):
            reasons.update(vocabulary.telling(vocabulary.reader.read(text), topic))
        elif unit.topic == topic:  # by another model
            reasons.update({word: weight for word, weight in unit.words.items() if word in text})
    return [word for word, _ in reasons.most_common(_REASONS)]


def line_of(unit: UnitEvent, text: str, hits: Sequence[Hit] = ()) -> Line:
    parts: list[tuple[str, Match | None]] = []
    done = 0
    for start, end, match in hits:
        if (start := max(0, start)) >= done and end > start:
            parts += [(text[done:start], None), (text[start:end], match)]
            done = end
    # A hit among phonemes has no place, so the whole line is marked.
    rest = (text[done:], hits[0].match if hits and not parts else None)
    return Line(unit.start, unit.end, [*parts, rest])


@cache
def _asset(name: str) -> str:
    return files("radioseg_stream.outputs").joinpath("templates", name).read_text(encoding="utf-8")
