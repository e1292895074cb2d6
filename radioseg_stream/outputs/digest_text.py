"""A digest for the terminal, as Markdown, and as a table."""

import re
from collections.abc import Callable, Iterator

from radioseg_stream.outputs.digest import Digest
from radioseg_stream.outputs.spreadsheet import spreadsheet
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import shown

_BAR = 24  # characters
_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")


def as_lines(digest: Digest, markdown: bool) -> Iterator[str]:
    text: Callable[[object], str] = _escaped if markdown else one_line
    heading, inner = ("## ", "   - ") if markdown else ("", "     ")
    yield f"{heading}Threads, by airtime\n\n"
    for number, each in enumerate(digest.threads, 1):
        yield f"{number}. {text(each.headline)} ({text(each.topic or 'none')})\n"
        airings = f"{each.airings} airing{'s' * (each.airings != 1)}, {clock(each.seconds)}"
        yield f"{inner}First on {text(_where(each.first_station, each.first_aired))}; {airings}\n"
        for change in each.changes:
            where = text(_where(change.station, change.aired))
            yield f"{inner}New on {where}: {text(change.text)}\n"
    if digest.more_threads:
        yield f"\nAnd {digest.more_threads} more.\n"
    for by in dict.fromkeys(each.by for each in digest.airtime):
        rows = [each for each in digest.airtime if each.by == by]
        yield f"\n{heading}Airtime by {by}\n\n"
        if markdown:
            yield "| Time | Share | Stories | Name |\n|---|---|---|---|\n"
        for row in rows:
            bar = "█" * round(_BAR * row.seconds / (max(each.seconds for each in rows) or 1))
            cells = (
                f"{clock(row.seconds):>8}",
                f"{bar:<{_BAR}}",
                f"{row.stories:>5}",
                text(row.name),
            )
            yield f"| {' | '.join(cells)} |\n" if markdown else "  ".join(cells) + "\n"


def as_table(digest: Digest) -> Iterator[str]:
    rows = ((each.by, each.name, each.seconds, each.stories) for each in digest.airtime)
    return spreadsheet(("by", "name", "seconds", "stories"), rows)


def _where(station: str, aired: str | None) -> str:
    return f"{station} at {shown(aired)}" if aired else station


def _escaped(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
