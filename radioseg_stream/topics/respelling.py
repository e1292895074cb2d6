"""Corrects words that a recogniser heard rightly and spelled wrongly, such as 串路 for 釧路."""

import re
from collections.abc import Sequence
from itertools import pairwise

from radioseg_stream.japanese.dictionary import nouns_read, readings_of
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, Word
from radioseg_stream.topics.vocabulary import Vocabulary

_KANJI = re.compile("[一-鿿々ヶ]+")
_OFFICE = re.compile("総理|首相|大臣|長官|知事|総裁|幹事長|代表|議員|内閣|政権")
_PARTICLES = frozenset("はがをにへとでもやかの")
_LONGEST = 6  # words
_SHORTEST_USER_WORD = 3  # morae; anything shorter sounds like too many other words
_SHORTEST_NOUN, _SHORTEST_PLACE = 4, 3  # morae
_WELL_KNOWN = 3  # uses in the corpus


def respelled(text: str, words: Sequence[Word], vocabulary: Vocabulary) -> str:
    """`words` are those of the text. The longest stretch that can be corrected is."""
    result, done, first = "", 0, 0
    while first < len(words):
        count = 1
        for count in range(min(_LONGEST, len(words) - first), 0, -1):
            span, following = words[first : first + count], words[first + count : first + count + 1]
            if better := _as_the_user_spells(span, vocabulary) or _as_known(
                span, following, vocabulary
            ):
                break
        heard = "".join(word.spelling for word in words[first : first + count])
        if (at := text.find(heard, done)) >= 0 and words[first].kind != Kind.NUMBER:
            result, done = result + text[done:at] + (better or heard), at + len(heard)
        first += count
    return result + text[done:]


def _as_the_user_spells(span: Sequence[Word], vocabulary: Vocabulary) -> str | None:
    if not vocabulary.user_spellings or not all(word.reading for word in span):
        return None
    heard = "".join(word.spelling for word in span)
    # Particles at its edge, or in all of it, only happen to add up to the sound.
    if all(word.kind <= Kind.NUMBER for word in span) or any(
        w.kind == Kind.FUNCTION and w.spelling in _PARTICLES for w in (span[0], span[-1])
    ):
        return None
    for reading in _readings(span):
        spellings = vocabulary.user_spellings.get(reading, ())
        if spellings and len(reading) >= _SHORTEST_USER_WORD:
            return heard if heard in spellings else spellings[0]
    return None


def _readings(span: Sequence[Word]) -> list[str]:
    """Open JTalk's, and then those with one word read in another way."""
    own = [word.reading for word in span]
    others = (
        [*own[:at], other, *own[at + 1 :]]
        for at, word in enumerate(span)
        if _KANJI.fullmatch(word.spelling)
        for other in readings_of(word.spelling)
    )
    return [fold("".join(each)) for each in (own, *others)]


def _as_known(
    span: Sequence[Word], following: Sequence[Word], vocabulary: Vocabulary
) -> str | None:
    if span[-1].kind <= Kind.NUMBER or not all(
        _KANJI.fullmatch(word.spelling) and word.kind != Kind.NUMBER for word in span
    ):
        return None
    heard, sound = "".join(w.spelling for w in span), fold("".join(w.reading for w in span))
    usage = vocabulary.usage
    if len(span) == 1:
        # A name that the news has never had, in an office whose holder it has often named.
        if (
            not (following and _OFFICE.match(following[0].spelling))
            or usage.count(heard)
            or len(heard) < 2
        ):
            return None
        people = (e.spelling for e in nouns_read(sound) if e.kind == "人名")
        return _nearest(heard, [name for name in people if usage.count(name) >= _WELL_KNOWN])
    # Words that do not go together, either in the dictionary or in the corpus.
    if readings_of(heard) or all(usage.has_pair(a.spelling, b.spelling) for a, b in pairwise(span)):
        return None
    least = {"地名": _SHORTEST_PLACE, "普通名詞": _SHORTEST_NOUN, "一般": _SHORTEST_NOUN}
    nouns = {e.spelling for e in nouns_read(sound) if len(sound) >= least.get(e.kind, 99)}
    return _nearest(heard, list(nouns))


def _nearest(heard: str, candidates: list[str]) -> str | None:
    """The one that has the most kanji in common with what was heard, if there is just one."""
    shared = {each: len(set(each) & set(heard)) for each in candidates}
    best = [each for each in shared if shared[each] == max(shared.values()) > 0]
    return best[0] if len(best) == 1 else None
