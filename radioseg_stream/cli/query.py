"""radioseg query"""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit, Option

from radioseg_stream.cli.options import Only
from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.dictionary import short_units, spellings_of
from radioseg_stream.japanese.morae import to_kana
from radioseg_stream.japanese.query import Clause, Keyword, parse_query
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import Settings
from radioseg_stream.topics.spotting import hits_in
from radioseg_stream.topics.vocabulary import load_vocabulary

_HEADINGS = {"AND": "all of", "OR": "any of", "NOT": "but not"}
_SHOWN = 12  # forms


def query(
    text: Annotated[str, Argument(help="Words, with AND, OR, NOT, brackets and quotes.")],
    *,
    sentences: Annotated[
        list[str] | None, Option("--try", help="Try it on this, as if heard. Repeatable.")
    ] = None,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """Exits 1 if it does not match all that it is tried on."""
    vocabulary = load_vocabulary(settings.model, settings.words)
    asked, missed = parse_query(text, vocabulary.reader), False
    print(*map(one_line, _lines(asked.root, "")), sep="\n")
    for sentence in map(vocabulary.listed.respelled, sentences or ()):
        facts = {"start": 0, "end": 0, "phonemes": "", "topic": None, "scores": {}}
        unit = UnitEvent(**facts, text=sentence or " ", recogniser="any")  # type: ignore[arg-type]
        found = hits_in(asked, [unit], vocabulary)
        verdict = f"by {max(hit.match for hit in found[0])}" if found else "no match"
        print(one_line(f"{verdict}: {sentence}"))
        missed |= not found
    raise Exit(missed)


def _lines(node: Clause | Keyword, indent: str) -> Iterator[str]:
    if isinstance(node, Clause):
        yield f"{indent}{_HEADINGS[node.operator]}:"
        yield from (line for part in node.parts for line in _lines(part, indent + "  "))
    elif not node.forms:
        yield f'{indent}"{node.name}", in that spelling only'
    else:
        yield indent + node.name
        word, *others = node.forms
        parts = [(word[unit.start : unit.end], unit.normal) for unit in short_units(word)]
        rows = [("also", others), *((f"for {own}", _like(own, normal)) for own, normal in parts)]
        rows.append(("heard as", [to_kana(term.reading) for term in node.terms if term.reading]))
        for label, forms in (row for row in rows if row[1]):
            more = f", and {len(forms) - _SHOWN} more" * (len(forms) > _SHOWN)
            yield f"{indent}  {label}: {'、'.join(forms[:_SHOWN])}{more}"


def _like(own: str, normal: str) -> list[str]:
    forms = {normal, *spellings_of(normal)} - {own}
    return sorted(forms, key=lambda form: (form[0] != own[0], form))
