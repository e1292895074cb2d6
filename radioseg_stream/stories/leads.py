"""Which of a story's first sentences tells the news. `tools/training/fit_headlines.py` learns it.

A newsreader's first does. A host may first name the subject, tease, or ask a question.
"""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.plumbing.odds import Facts, log_odds
from radioseg_stream.stories.terms import LONGEST, RUN
from radioseg_stream.stories.trimming import trimmed

LEADS_FILE = Path(__file__).parent.parent / "data" / "leads.json"
CHOICES = 3  # sentences
FULL_LEAD = 64  # morae of a first sentence that is no teaser

_IS_NO_LEAD = re.compile(r"[すたう]か。$|\?$|^.{0,7}$")  # a question, or a scrap
# A quotation has no brackets in speech. It is not polite, and the next sentence says whose it is.
_IS_PLAIN = re.compile("(?:(?<![まで]し)た|[るいだ])。$")
_ENDS_A_QUOTE = re.compile("^[^「]*と(?:話し|述べ|語り|いう趣旨|供述)[^、]*ま(?:す|した)。$")
_MARKS = re.compile(r"\d|[はがをも、「]|[こそ]の|[こそ]れ|ため|一方|ただ|発表")
_NAMES = re.compile("(?:^|[、のるく])([^、ぁ-ゖ]{2,})(?:(?:から)?ですね?)?。$")
_THIS_ONE = re.compile(
    "^(?:この(?:.{0,2}会社|企業|メーカー|[店国町]|チーム)|同社|こちら|ここ)(?=[はがので、])"
)


class Opening(NamedTuple):
    text: str
    leads: float = 0.5  # the chance, by its sound or wording alone, that it is a lead


def lead_of(openings: Sequence[Opening]) -> tuple[int, str]:
    """Its number, and its text without what only speech needs."""
    numbers = [n for n, pair in enumerate(pairwise(openings)) if _may_lead(*pair)]
    numbers = [*numbers, len(openings) - 1][:CHOICES]
    if numbers[1:]:
        numbers.sort(key=lambda n: -log_odds(facts_of(openings, n), _weights()))
    text = trimmed(openings[numbers[0]].text[-LONGEST:])
    named = numbers[0] and _NAMES.search(openings[numbers[0] - 1].text)
    return numbers[0], _THIS_ONE.sub(lambda _: named[1], text) if named else text


def _may_lead(own: Opening, following: Opening) -> bool:
    is_quoted = _IS_PLAIN.search(own.text) and _ENDS_A_QUOTE.search(following.text[-LONGEST:])
    return not (is_quoted or _IS_NO_LEAD.search(own.text))


def facts_of(openings: Sequence[Opening], number: int) -> Facts:
    said, leads = openings[number]
    text, place = trimmed(said[-LONGEST:]), min(number, CHOICES - 1)
    measures = {
        "any": 1.0,
        "leads": math.log(leads + 0.02),
        "length": math.log(len(text) / 30 + 0.1),
        "terms": math.log1p(len(RUN.findall(text))),
        "short": max(0, 1 - len(text) / 24),
    }
    marks = [f"ends {said[-size:]}" for size in (2, 3, 4, 6)] + [f"opens {text[:2]}"]
    marks += [f"has {'0' if each.isdigit() else each}" for each in _MARKS.findall(text)]
    placed = {f"{name} at {place}": value for name, value in measures.items()}
    return measures | placed | dict.fromkeys(marks, 1.0)


@cache
def _weights() -> Facts:
    return dict(json.loads(LEADS_FILE.read_bytes()))
