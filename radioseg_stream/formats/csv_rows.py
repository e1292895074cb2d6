"""The rows of a table, as spreadsheets save it."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.text import MAX_LINE

_HEADER_WITHIN = 20  # lines; above it there may be a title and notes


def table_rows(
    text: str, name: object, columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of a CSV or TSV file, with their line numbers.

    `columns` lists the other headings that each column may have. The header is the first row
    with all the required ones, which also settles the delimiter; titles above it are passed over.
    """
    names = {heading: key for key, others in columns.items() for heading in (key, *others)}
    csv.field_size_limit(MAX_LINE)
    lines = io.StringIO(text).readlines()
    headers = (
        (skipped, delimiter, [names.get(_heading(cell)) for cell in line.split(delimiter)])
        for skipped, line in enumerate(lines[:_HEADER_WITHIN], 1)
        for delimiter in ",\t;|"
    )
    found = next((header for header in headers if set(required) <= set(header[2])), None)
    if found is None:
        raise RadiosegError(f"{name} has no header row naming the columns {', '.join(required)}")
    skipped, delimiter, keys = found
    for key in columns:
        if keys.count(key) > 1:
            raise RadiosegError(f"{name}, line {skipped}: there are two columns for {key}")
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            number = skipped + reader.line_num
            if any(cell.strip() for cell in cells[len(keys) :]):
                raise csv.Error(
                    "more cells than the header has; put quotes around text with commas"
                )
            row = {key: cell.strip() for key, cell in zip(keys, cells, strict=False) if key}
            if any(row.values()) and [names.get(_heading(cell)) for cell in cells] != keys:
                yield number, row
    except csv.Error as error:
        raise RadiosegError(f"{name}, line {skipped + reader.line_num}: {error}") from error


def _heading(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().strip('"').strip().lower().replace(" ", "_")
