"""Topics as people type them."""

import unicodedata
from collections.abc import Collection

from radioseg_stream.errors import RadiosegError


def _plain(topic: str) -> str:
    return unicodedata.normalize("NFKC", topic).strip().casefold()


def is_among(topic: str | None, choices: Collection[str]) -> bool:
    return topic is not None and _plain(topic) in map(_plain, choices)


def refuse_unknown(choices: Collection[str], topics: Collection[str]) -> None:
    for choice in choices:
        if not is_among(choice, topics):
            raise RadiosegError(f"no topic {choice}; there are {', '.join(sorted(set(topics)))}")
