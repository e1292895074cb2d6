"""Text files as people save them, and the limits on every kind of text input."""

import csv
import io
import json
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from radioseg_stream.errors import RadiosegError, reason

MAX_FILE_BYTES = 256 << 20
MAX_LINE = 1 << 20  # characters

_ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp"]


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """With any byte order mark removed and every line ending a plain newline."""
    if encoding is None:
        from charset_normalizer import from_bytes

        # The threshold is off: tables of numbers and phonemes look like a mess to it.
        match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best()
        if match is None:
            raise RadiosegError(
                f"{name} is not text in UTF-8, UTF-16, Shift_JIS or EUC-JP; "
                "if it is in another encoding, name that with --encoding"
            )
        encoding = match.encoding
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise RadiosegError(f"cannot read {name} as {encoding}: {error}") from error


def read_open_file(file: IO[bytes], name: object, encoding: str | None) -> str:
    if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
        raise RadiosegError(f"{name} is larger than 256 MiB, the limit for a text file")
    return decode(file.read(MAX_FILE_BYTES), name, encoding)


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        with path.open("rb") as file:
            return read_open_file(file, path, encoding)
    except OSError as error:
        raise RadiosegError(f"cannot read {path}: {reason(error)}") from error


def checked_line(line: str, name: object, number: int) -> str:
    if len(line) > MAX_LINE + 1:
        raise RadiosegError(f"{name}, line {number}: over the limit of {MAX_LINE:,} characters")
    return line.strip()


def numbered_lines(text: str, name: object) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    for number, line in enumerate(text.split("\n"), 1):
        if line := checked_line(line, name, number):
            yield number, line


def json_object(text: str) -> dict[str, Any]:
    """Raises ValueError with a message that is fit to show."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg} at column {error.colno})") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("expected a JSON object")
    return value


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
        for skipped, line in enumerate(lines[:20], 1)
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
