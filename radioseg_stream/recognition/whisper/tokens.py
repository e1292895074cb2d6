"""Whisper's special tokens."""

from collections.abc import Iterable

END = "<|endoftext|>"
LAST_SPECIAL = "<|notimestamps|>"
START = ["<|startoftranscript|>", "<|ja|>", "<|transcribe|>", LAST_SPECIAL]

# A token is written in letters that each stand for a byte: itself if that can be printed.
_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_BYTES = {256 + number: byte for number, byte in enumerate(_UNPRINTABLE)}


def bytes_of(token: str) -> bytes:
    return b"" if token.startswith("<|") else token.translate(_BYTES).encode("latin-1")


def text_of(tokens: Iterable[str]) -> str:
    return b"".join(map(bytes_of, tokens)).decode(errors="replace")
