"""Scores the words of events against what was really said."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from radioseg_stream.events import Event, StoryEvent, UnitEvent
from radioseg_stream.japanese.reading import clean

_TERM = re.compile("[一-鿿々]{2,}|[ァ-ヶー]{3,}")
_PASSAGE = 12  # characters
_CHANCE_MATCH = 2  # characters that may agree by accident within a lost passage


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", clean(text).lower().replace("%", "パーセント"))


def _is_made_of(term: str, said: str) -> bool:
    """A headline may join two words that were said apart."""
    reached = {0}
    for end in range(2, len(term) + 1):
        if any(end - start >= 2 and term[start:end] in said for start in reached):
            reached.add(end)
    return len(term) in reached


@dataclass
class WordEvaluation:
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, script: str, events: Sequence[Event]) -> None:
        said, counts = _letters(script), self.counts
        heard = _letters("".join(e.text or "" for e in events if isinstance(e, UnitEvent)))
        edits = Levenshtein.editops(said, heard)
        counts.update(letters=len(said), edits=len(edits))
        missing, last = 0, -1
        for edit in edits:
            missing = missing * (edit.src_pos - last <= _CHANCE_MATCH + 1) + (edit.tag == "delete")
            counts["lost"] += missing == _PASSAGE and edit.tag == "delete"
            last = edit.src_pos
        for term, times in Counter(_TERM.findall(clean(script))).items():
            counts.update(terms=times, misspelled=times - min(times, heard.count(term)))
        for story in (event for event in events if isinstance(event, StoryEvent)):
            terms = _TERM.findall(story.headline)
            counts["headlines"] += 1
            counts["clean"] += len(terms) > 1 and all(_is_made_of(term, said) for term in terms)

    def figures(self) -> dict[str, float]:
        counts = self.counts
        if not counts["letters"]:
            return {}
        return {
            "char_errors": round(counts["edits"] / counts["letters"], 3),
            "term_errors": round(counts["misspelled"] / max(1, counts["terms"]), 3),
            "lost": counts["lost"],
            "clean_headlines": round(counts["clean"] / max(1, counts["headlines"]), 3),
        }
