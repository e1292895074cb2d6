"""The query language: words, "exact spellings", AND, OR, NOT and brackets."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from radioseg_stream.errors import RadiosegError
from radioseg_stream.japanese.dictionary import readings_of
from radioseg_stream.japanese.matching import Hit, Passage, Term
from radioseg_stream.japanese.morae import fold, from_kana, is_kana
from radioseg_stream.japanese.reading import Reader, clean
from radioseg_stream.japanese.variants import variants

LONGEST = 1000  # characters
DEEPEST = 10  # brackets
_FEW = 4  # kana

# The comma in 1,000 is part of the word.
_TOKEN = re.compile(
    r'["“”「]([^"“”「」]*)["“”」]|[(),、]|(?:[^\s(),、"“”「」]|(?<=\d),(?=\d{3}(?!\d)))+|\S'
)
_OPERATORS = {"AND": "AND", "OR": "OR", "NOT": "NOT", ",": "OR", "、": "OR", "|": "OR", "&": "AND"}
# Japanese has no spaces, so 地震OR噴火 needs none.
_UNSPACED = re.compile(
    r'(["“”「][^"“”「」]*["“”」])|(?<![a-z])(AND|OR|NOT)(?![a-z])(?:(?=[^!-~])|(?<=[^!-~]OR)|(?<=[^!-~]AND|[^!-~]NOT))',
    re.I,
)
_GLUED = re.compile(r"[A-Za-z]+(?:AND|OR|NOT)(?=[^!-~])|(?<=[^!-~])(?:AND|OR|NOT)[A-Za-z]+")
_FOREIGN_SYNTAX = re.compile(r"^[-+!]\D|[*?|;]|&&")


@dataclass(frozen=True)
class Keyword:
    """A word of a query, with every term that counts as it."""

    name: str
    terms: tuple[Term, ...]
    forms: tuple[str, ...] = ()  # how those are written; none if it is in quotes

    def find(self, passage: Passage) -> list[Hit]:
        hits = sorted({hit for term in self.terms for hit in passage.find(term)})
        return list(
            {hit.start: hit for hit in sorted(hits, key=lambda h: (h.start, h.match))}.values()
        )


@dataclass(frozen=True)
class Clause:
    operator: Literal["AND", "OR", "NOT"]
    parts: tuple["Clause | Keyword", ...]


@dataclass(frozen=True)
class Query:
    text: str
    root: Clause | Keyword

    @cached_property
    def keywords(self) -> list[Keyword]:
        return list(dict.fromkeys(keyword for keyword, _ in _leaves(self.root, True)))

    @cached_property
    def wanted(self) -> list[Keyword]:
        """Those whose presence counts in its favour."""
        return list(dict.fromkeys(keyword for keyword, good in _leaves(self.root, True) if good))

    def holds(self, present: Callable[[Keyword], bool]) -> bool:
        return _holds(self.root, present)

    def with_each(self, change: Callable[[Keyword], Keyword]) -> "Query":
        def changed(node: Clause | Keyword) -> Clause | Keyword:
            if isinstance(node, Keyword):
                return change(node)
            return Clause(node.operator, tuple(map(changed, node.parts)))

        return Query(self.text, changed(self.root))


def _leaves(node: Clause | Keyword, good: bool) -> Iterator[tuple[Keyword, bool]]:
    if isinstance(node, Keyword):
        yield node, good
    else:
        for part in node.parts:
            yield from _leaves(part, good != (node.operator == "NOT"))


def _holds(node: Clause | Keyword, present: Callable[[Keyword], bool]) -> bool:
    if isinstance(node, Keyword):
        return present(node)
    results = (_holds(part, present) for part in node.parts)
    return all(results) if node.operator == "AND" else any(results) == (node.operator == "OR")


def parse_query(text: str, reader: Reader) -> Query:
    """`reader` knows the user's own readings and aliases."""
    try:
        if len(text) > LONGEST:
            raise ValueError(f"it is over the limit of {LONGEST:,} characters")
        parser = _Parser(text, reader)
        root = parser.either(0)
        if parser.tokens:
            raise ValueError("a bracket is closed that was not opened")
        if _holds(root, lambda _: False):
            raise ValueError("NOT needs a word to look for before it, as in 地震 NOT 訓練")
        if _is_impossible(root, ()):
            raise ValueError("it asks for a word and rules it out")
    except ValueError as error:
        raise RadiosegError(f"the query {text[:60]!r} cannot be used: {error}") from None
    return Query(text.strip(), root)


def has_denial(text: str) -> bool:
    return any(token[0].upper() == "NOT" for token in _tokens(text))


def _tokens(text: str) -> list[re.Match[str]]:
    text = unicodedata.normalize("NFKC", text)
    return list(_TOKEN.finditer(_UNSPACED.sub(lambda found: found[1] or f" {found[2]} ", text)))


def _is_impossible(node: Clause | Keyword, barred: Container[Term]) -> bool:
    if isinstance(node, Keyword):
        return node.terms[0] in barred
    if node.operator != "AND":
        return node.operator == "OR" and all(_is_impossible(part, barred) for part in node.parts)
    denials = [p.parts[0] for p in node.parts if isinstance(p, Clause) and p.operator == "NOT"]
    terms = {
        term
        for denial in denials
        for word, _ in _leaves(denial, True)
        if _holds(denial, word.__eq__)
        for each in word.terms
        for term in (each, Term(each.spelling))
    }
    return any(_is_impossible(part, terms) or _is_impossible(part, barred) for part in node.parts)


class _Parser:
    """NOT binds most tightly, then AND, which may be left out, then OR."""

    def __init__(self, text: str, reader: Reader) -> None:
        self.tokens, self._reader = _tokens(text)[::-1], reader

    def _next(self) -> str:
        token = self.tokens[-1][0] if self.tokens else ""
        return _OPERATORS.get(token.upper(), token)

    def either(self, depth: int) -> Clause | Keyword:
        parts = [self._all(depth)]
        while self._next() == "OR":
            self.tokens.pop()
            parts.append(self._all(depth))
        return parts[0] if len(parts) == 1 else Clause("OR", tuple(parts))

    def _all(self, depth: int) -> Clause | Keyword:
        parts = [self._one(depth)]
        while self._next() not in ("", "OR", ")"):
            if self._next() == "AND":
                self.tokens.pop()
            parts.append(self._one(depth))
        return parts[0] if len(parts) == 1 else Clause("AND", tuple(parts))

    def _one(self, depth: int) -> Clause | Keyword:
        kind = self._next()
        if depth > DEEPEST:
            raise ValueError(f"it is nested more than {DEEPEST} deep")
        if kind in ("", "AND", "OR", ")"):
            raise ValueError(f"a word is missing {f'before {kind}' if kind else 'at its end'}")
        token = self.tokens.pop()
        if kind == "NOT":
            return Clause("NOT", (self._one(depth + 1),))
        if kind == "(":
            inner = self.either(depth + 1)
            if self._next() != ")":
                raise ValueError("a bracket is not closed")
            self.tokens.pop()
            return inner
        if token[1] is not None:
            return Keyword(token[1], (Term(self._term(clean(token[1])).spelling),))
        if kind in '"“”「」':
            raise ValueError("a quotation mark is not closed")
        if _FOREIGN_SYNTAX.search(kind):
            raise ValueError(f"{kind} is not a word; use AND, OR and NOT, or put it in quotes")
        if (glued := _GLUED.search(kind)) and not readings_of(glued[0]):
            raise ValueError(
                f"{glued[0]} seems to hold an operator; put spaces around that, or use quotes"
            )
        aliases = self._reader.aliases(clean(kind))
        others = [
            each for word in aliases for each in variants(word) if any(map(str.isalnum, each))
        ]
        terms = dict.fromkeys([*map(self._term, aliases), *map(self._variant, others)])
        return Keyword(kind, tuple(terms), tuple(dict.fromkeys([*aliases, *others])))

    def _variant(self, word: str) -> Term:
        """Its sound would bring in too much, and so would the normal form of ブン or TOYOTA."""
        term = self._term(word)
        return Term(
            term.spelling,
            "" if word.isascii() or (is_kana(word) and len(word) < _FEW) else term.normal,
        )

    def _term(self, word: str) -> Term:
        if not any(map(str.isalnum, word)):
            raise ValueError(f"{word!r} has no letters, and so no reading")
        passage = Passage(word, self._reader.read(word), False)
        spelled, normal = passage.layers
        sound = fold(from_kana(word)) if is_kana(word) else passage.morae
        return Term(
            spelled.text, normal.text, sound * (word[0] not in "$¥-−")
        )  # which are not read
