"""Keeps the rules and the word list in force as their files change."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.alerts.watch import Watch
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.plumbing.logs import log
from radioseg_stream.topic_names import refuse_unknown
from radioseg_stream.topics.vocabulary import Vocabulary

_LOOK_EVERY = 0.5  # seconds; a file is read once it has been still for that long
_RELOADED = {"rules", "watch", "words", "console_url", "digests", "language"}


class Origin(NamedTuple):
    """Where the settings came from."""

    file: Path | None
    read: Callable[[], DaemonConfig]


def watches_of(config: DaemonConfig, vocabulary: Vocabulary) -> list[Watch]:
    watches = [Watch(parse_query(text, vocabulary.reader)) for text in dict.fromkeys(config.watch)]
    for name, rule in config.rules.items():
        try:
            refuse_unknown(rule.topics, vocabulary.topics)
            queries = [parse_query(text, vocabulary.reader) for text in dict.fromkeys(rule.watch)]
        except RadiosegError as error:
            raise RadiosegError(f"rules.{name}: {error}") from None
        scope = (name, rule.stations, rule.topics, rule.when == "news")
        watches += [Watch(query, *scope) for query in queries]
    for name, schedule in config.digests.items():
        try:
            refuse_unknown(schedule.topics, vocabulary.topics)
            for text in schedule.queries:
                parse_query(text, vocabulary.reader)
        except RadiosegError as error:
            raise RadiosegError(f"digests.{name}: {error}") from None
    return watches


class Rulebook:
    def __init__(self, config: DaemonConfig, origin: Origin | None, engine: Engine) -> None:
        self._started_with, self._engine = config, engine
        self._origin = origin or Origin(None, lambda: config)
        self._words = config.words  # as the file names it now, even if it is yet to be made
        self._seen = self._stamps()
        self._fault: str | None = None
        engine.watch.replace(watches_of(config, engine.vocabulary))

    def faults(self) -> dict[str, str]:
        return {"settings": self._fault} if self._fault else {}

    async def keep_current(self, enact: Callable[[DaemonConfig], None]) -> None:
        before = self._seen
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._seen != (now := self._stamps()) == before:
                self._seen = now
                try:
                    config, vocabulary, watches = await asyncio.to_thread(self._read)
                except Exception as error:  # nothing that is saved may end the daemon
                    self._fault = f"the old rules and words stay in force: {reason(error)}"
                    log.error(self._fault)
                    continue
                self._engine.vocabulary.become(vocabulary)
                self._engine.watch.replace(watches)
                enact(config)
                changed = [k for k, v in config if v != getattr(self._started_with, k)]
                waiting = ", ".join(key for key in changed if key not in _RELOADED)
                self._fault = f"a change to {waiting} needs a restart" if waiting else None
                log.info("reloaded the rules and words", rules=len(config.rules), note=self._fault)
            before = now

    def _read(self) -> tuple[DaemonConfig, Vocabulary, list[Watch]]:
        config = self._origin.read()
        if config.words != self._words:
            self._words = config.words
            self._seen = [self._seen[0], _stamp(self._words)]
        if config.words and config.words.is_fifo():
            raise RadiosegError(f"{config.words} is a pipe, which cannot be read again")
        vocabulary = self._engine.vocabulary.with_words(
            read_words(config.words) if config.words else []
        )
        return config, vocabulary, watches_of(config, vocabulary)

    def _stamps(self) -> list[tuple[int, ...]]:
        return [_stamp(self._origin.file), _stamp(self._words)]


def _stamp(path: Path | None) -> tuple[int, ...]:
    with suppress(OSError):
        if path:
            status = path.stat()
            return status.st_ino, status.st_size, status.st_ctime_ns
    return ()
