"""What the report, the digest and the console share: one page, and a story as it shows them."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import jinja2

from radioseg_stream.events import StoryEvent, UnitEvent
from radioseg_stream.japanese.matching import Hit

Kind = Literal["report", "digest", "console"]

_SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "report": ("query", "chart", "report"),
    "digest": ("digest",),
    "console": ("digest", "views", "console"),
}
_SHOWN = (
    *("id", "station", "start", "end", "topic", "headline", "keywords"),
    *("aired", "thread", "relation", "new"),
)
_REASONS = 6  # words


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


def story_data(event: StoryEvent, units: Sequence[UnitEvent] = ()) -> dict[str, Any]:
    """`why` are the words that spoke most for its topic."""
    reasons = Counter[str]()
    for unit in units:
        reasons.update(unit.words if unit.topic == event.topic else {})
    why = [word for word, _ in reasons.most_common(_REASONS)]
    return {name: getattr(event, name) for name in _SHOWN} | {"why": why}


def line_data(unit: UnitEvent, text: str, hits: Sequence[Hit] = ()) -> dict[str, Any]:
    """`parts` are pieces of the text, each with the way in which it matched, if it did."""
    parts: list[tuple[str, str | None]] = []
    done = 0
    for start, end, match in hits:
        if start >= done and end > start:
            parts += [(text[done:start], None), (text[start:end], match)]
            done = end
    # A hit among phonemes has no place, so the whole line is marked.
    rest = (text[done:], hits[0].match if hits and not parts else None)
    return {"start": unit.start, "end": unit.end, "parts": [*parts, rest]}


@cache
def _asset(name: str) -> str:
    return files("radioseg_stream.outputs").joinpath("templates", name).read_text(encoding="utf-8")
