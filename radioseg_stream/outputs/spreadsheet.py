"""Tables that open in Excel."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from radioseg_stream.plumbing.plain import one_line

Cell = str | float | None


class _Echo:
    def write(self, line: str) -> str:
        return line


def spreadsheet(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """CSV with a byte order mark, without which Japanese Excel reads it as Shift_JIS."""
    yield "\ufeff"
    writer = csv.writer(_Echo())
    for row in chain([header], rows):
        yield writer.writerow(map(_cell, row))


def _cell(value: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
