"""Text files as people save them, and the limits on every kind of text input."""

import io
import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from radioseg_stream.errors import RadiosegError, reason

MAX_FILE_BYTES = 256 << 20
MAX_LINE = 1 << 20  # characters

Line = tuple[int, str]  # with its number

_SAMPLE = 1 << 20  # bytes from which the encoding of a file that is read line by line is told
_ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp"]


def _encoding_of(data: bytes, name: object) -> str:
    from charset_normalizer import from_bytes

    # The threshold is off: tables of numbers and phonemes look like a mess to it. It would also
    # believe a comment that names a charset, and may rank Shift_JIS above valid UTF-8.
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None:
        raise RadiosegError(
            f"{name} is not text in UTF-8, UTF-16, Shift_JIS or EUC-JP; "
            "if it is in another encoding, name that with --encoding"
        )
    return match.encoding


def decode(data: bytes, name: object, encoding: str | None = None, errors: str = "strict") -> str:
    """With any byte order mark removed and every line ending a plain newline."""
    encoding = encoding or _encoding_of(data, name)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors).read().removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise RadiosegError(f"cannot read {name} as {encoding}: {error}") from error


def file_lines(path: Path, encoding: str | None = None, errors: str = "strict") -> Iterator[Line]:
    """The lines of a file of any size."""
    try:
        with path.open("rb", _SAMPLE) as file:
            head = io.BufferedReader.peek(file)  # type: ignore[arg-type]
            if (end := head.rfind(b"\n")) > 0:
                head = head[: end & ~1]  # whole characters, even in UTF-16
            yield from stream_lines(file, path, encoding or _encoding_of(head, path), errors)
    except OSError as error:
        raise RadiosegError(f"cannot read {path}: {reason(error)}") from error


def stream_lines(
    file: IO[bytes], name: object, encoding: str | None, errors: str = "strict"
) -> Iterator[Line]:
    """Each line as soon as it is complete. A pipe cannot be read ahead to guess its encoding."""
    number = 0
    try:
        with io.TextIOWrapper(file, encoding or "utf-8", errors) as reader:
            while line := reader.readline(MAX_LINE + 2):
                number += 1
                if line := checked_line(line.removeprefix("\ufeff"), name, number):
                    yield number, line
    except (UnicodeError, LookupError) as error:
        raise RadiosegError(
            f"cannot read {name} as {encoding or 'UTF-8'} ({error}); "
            "name its encoding with --encoding"
        ) from error


def read_open_file(
    file: IO[bytes], name: object, encoding: str | None, errors: str = "strict"
) -> str:
    if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
        raise RadiosegError(f"{name} is larger than 256 MiB, the limit for a text file")
    return decode(file.read(MAX_FILE_BYTES), name, encoding, errors)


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


def located(name: object, number: int, error: Exception) -> RadiosegError:
    return RadiosegError(f"{name}, line {number}: {error}")
