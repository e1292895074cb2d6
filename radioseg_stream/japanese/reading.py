"""Text to words and their readings, by Open JTalk. No text can crash it."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from radioseg_stream.japanese import morae

# Open JTalk has fixed buffers: it raises on long input and crashes on long unknown words.
_LONGEST_PIECE = 200
_LONGEST_RUN = 40
_PIECE = re.compile(rf".{{1,{_LONGEST_PIECE}}}(?:[。、!?\s]|$)|.{{1,{_LONGEST_PIECE}}}", re.DOTALL)
_LONG_RUN = re.compile(
    "|".join(f"{letters}{{{_LONGEST_RUN}}}" for letters in ("[ァ-ヶー]", "[ぁ-ゖー]", "[!-~]"))
)
_REPEATS = re.compile(r"([^\d])\1{8,}", re.DOTALL)
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")
_REMEMBERED = 256  # pieces; a unit is read for its spelling, its score and its thread
_lock = threading.Lock()


class Kind(IntEnum):
    """What a word is good for. Model files store these numbers."""

    FUNCTION = 0  # particles, endings, pronouns, prefixes
    NUMBER = 1
    SUFFIX = 2
    VERB = 3  # and adjectives
    NOUN = 4
    NAME = 5


class Word(NamedTuple):
    spelling: str
    reading: str  # morae; empty for punctuation
    kind: Kind
    lemma: str = ""  # of a verb or an adjective, unless it gives an order


def clean(text: str) -> str:
    """One width for every character, no control codes, and no endless repeats."""
    text = _UNREADABLE.sub(" ", _REPEATS.sub(r"\1\1\1", _INVISIBLE.sub("", text)))
    return unicodedata.normalize("NFKC", text).strip()


def usual_kanji(text: str) -> str:
    """髙 as 高, 澤 as 沢, and so on. The length is kept."""
    from pyopenjtalk.utils import normalize_itaiji

    return str(normalize_itaiji(text))


def _in_known_kanji(text: str) -> str:
    """Open JTalk's dictionary has only the kanji of JIS X 0208."""
    try:
        text.encode("shift_jis")
    except UnicodeError:
        return "".join(c if c.encode("shift_jis", "ignore") else usual_kanji(c) for c in text)
    return text


def read(text: str) -> list[Word]:
    return [word for piece in _pieces(_in_known_kanji(clean(text))) for word in _read(piece)]


@lru_cache(maxsize=_REMEMBERED)
def _read(piece: str) -> list[Word]:
    import pyopenjtalk

    with _lock:
        nodes = pyopenjtalk.run_frontend(piece, use_vanilla=True)
    words = []
    for node in nodes:
        lemma = "" if node["cform"].startswith("命令") else node["orig"]
        words.append(_word(node["string"], node["pron"], node["pos"], node["pos_group1"], lemma))
    return words


class UserWord(NamedTuple):
    spelling: str
    reading: str  # morae
    topic: str | None = None
    same_as: str | None = None  # the reading of the word that this one is an alias of


class Reader:
    """Reads text with the user's own readings in place of Open JTalk's."""

    def __init__(self, words: Sequence[UserWord] = ()) -> None:
        self.words = words
        self._readings = {word.spelling: word.reading for word in words}
        self._longest = max(map(len, self._readings), default=0)

    def aliases(self, spelling: str) -> list[str]:
        """The word, and those that the user has made count as the same."""
        meaning = self._meanings.get(spelling)
        return list(dict.fromkeys([spelling, *self._spellings.get(meaning or "", ())]))

    @cached_property
    def _meanings(self) -> dict[str, str]:
        targets = {word.same_as for word in self.words}
        return {
            w.spelling: w.same_as or w.reading
            for w in self.words
            if w.same_as or w.reading in targets
        }

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for spelling, meaning in self._meanings.items():
            spellings.setdefault(meaning, []).append(spelling)
        return spellings

    def read(self, text: str) -> list[Word]:
        """A user's word replaces whole words only, so 米 leaves 米国 alone."""
        words, result, start = read(text), [], 0
        if not self._readings:
            return words
        while start < len(words):
            word, stop, spelling = words[start], start + 1, ""
            for end, part in enumerate(words[start : start + self._longest], start + 1):
                spelling += part.spelling
                if spelling in self._readings:
                    word, stop = Word(spelling, self._readings[spelling], Kind.NAME), end
            result.append(word)
            start = stop
        return result


def replaced(
    text: str, words: Sequence[Word], better: Callable[[int], tuple[int, str] | None]
) -> str:
    """`better` is given a word's number, and may say how many from there become what."""
    result, done, first = "", 0, 0
    while first < len(words):
        count, spelling = better(first) or (1, None)
        heard = "".join(word.spelling for word in words[first : first + count])
        if (at := text.find(heard, done)) >= 0 and words[first].kind != Kind.NUMBER:
            result, done = result + text[done:at] + (spelling or heard), at + len(heard)
        first += count
    return result + text[done:]


def reading_of(text: str) -> str:
    return "".join(word.reading for word in read(text))


def _pieces(text: str) -> Iterator[str]:
    for piece in _PIECE.findall(text):
        start = 0
        for run in _LONG_RUN.finditer(piece):
            yield piece[start : run.end()]
            start = run.end()
        if piece[start:].strip():
            yield piece[start:]


@lru_cache(maxsize=1 << 14)
def _word(spelling: str, pronunciation: str, part: str, group: str, lemma: str) -> Word:
    kind = Kind.FUNCTION
    if part == "名詞" and group not in ("代名詞", "非自立", "特殊"):
        named = {"数": Kind.NUMBER, "接尾": Kind.SUFFIX, "固有名詞": Kind.NAME}
        kind = named.get(group, Kind.NOUN)
    elif part in ("動詞", "形容詞") and group == "自立":
        kind = Kind.VERB
    elif part == "フィラー" and len(spelling) > 2:  # how Open JTalk tags words it does not know
        kind = Kind.NAME
    spelling, reading = unicodedata.normalize("NFKC", spelling), morae.from_kana(pronunciation)
    return Word(spelling, reading, kind, lemma if part in ("動詞", "形容詞") else "")
