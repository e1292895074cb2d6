"""Whisper's special tokens."""

from collections.abc import Iterable

from tokenizers.decoders import ByteLevel

END = "<|endoftext|>"
LAST_SPECIAL = "<|notimestamps|>"
START = ["<|startoftranscript|>", "<|ja|>", "<|transcribe|>", LAST_SPECIAL]


def text_of(tokens: Iterable[str]) -> str:
    return str(ByteLevel().decode([token for token in tokens if not token.startswith("<|")]))
