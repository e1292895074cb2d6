"""Keeps the rules and the word list in force as their files change."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.followers import Follower
from radioseg_stream.daemon.outbox import Outbox
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.logs import log
from radioseg_stream.notify.rules import label
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.store.positions import Positions
from radioseg_stream.stories.watch import Watch
from radioseg_stream.topic_names import refuse_unknown
from radioseg_stream.topics.vocabulary import Vocabulary

if TYPE_CHECKING:
    from radioseg_stream.notify.courier import Courier

_LOOK_EVERY = 0.5  # seconds; a file is read once it has been still for that long
_RELOADED = {"rules", "watch", "words", "console_url"}


class Origin(NamedTuple):
    """Where the settings came from."""

    file: Path | None
    read: Callable[[], DaemonConfig]


def watches_of(config: DaemonConfig, vocabulary: Vocabulary) -> list[Watch]:
    watches = [Watch(parse_query(text, vocabulary.reader)) for text in dict.fromkeys(config.watch)]
    for name, rule in config.rules.items():
        try:
            refuse_unknown(rule.topics, vocabulary.topics)
            queries = [parse_query(text, vocabulary.reader) for text in rule.watch]
        except RadiosegError as error:
            raise RadiosegError(f"rules.{name}: {error}") from None
        watches += [Watch(query, name, rule.stations, rule.topics) for query in queries]
    return watches


class Rulebook:
    def __init__(self, config: DaemonConfig, origin: Origin | None, engine: Engine) -> None:
        self._started_with = self._config = config
        self._origin, self._engine = origin or Origin(None, lambda: config), engine
        self._seen = self._stamps()
        self._couriers: dict[str, tuple[Courier, Follower]] = {}
        self._fault: str | None = None
        self.news_rules: set[str | None] = set()
        self._enact(config, watches_of(config, engine.vocabulary))

    def faults(self) -> dict[str, str]:
        dead = {each.label: each.fault for each, _ in self._couriers.values() if each.fault}
        return dead | ({"settings": self._fault} if self._fault else {})

    def staff(self, outbox: Outbox, positions: Positions) -> None:
        """Give each address of each rule its courier. A new one starts from now."""
        wanted = {
            blake2b(f"{name}/{address}".encode(), digest_size=12).hexdigest(): (name, n, address)
            for name, rule in self._config.rules.items()
            for n, address in enumerate(rule.notify, 1)
        }
        for key in self._couriers.keys() - wanted.keys():
            courier, follower = self._couriers.pop(key)
            courier.dismiss()
            outbox.unfollow(follower)
        positions.keep_only(wanted)
        for key, (name, number, address) in wanted.items():
            if key not in self._couriers:
                from radioseg_stream.notify.courier import Courier

                if key not in positions.at:
                    positions.note(key, outbox.published)
                courier = Courier(name, address, key, positions, self._config.console_link)
                follower = outbox.follow(f"rule {name}", courier.handle, positions.at[key])
                self._couriers[key] = courier, follower
            courier = self._couriers[key][0]
            courier.label, courier.console = label(name, number, address), self._config.console_link

    def close(self) -> None:
        for courier, _ in self._couriers.values():
            courier.dismiss()

    async def keep_current(self, outbox: Outbox, positions: Positions) -> None:
        before = self._seen
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._seen != (now := self._stamps()) == before:
                self._seen = now
                try:
                    config, vocabulary, watches = await asyncio.to_thread(self._read)
                except (RadiosegError, OSError) as error:
                    self._fault = f"the old rules and words stay in force: {reason(error)}"
                    log.error(self._fault)
                    continue
                self._engine.vocabulary.become(vocabulary)
                self._enact(config, watches)
                self.staff(outbox, positions)
                changed = [k for k, v in config if v != getattr(self._started_with, k)]
                waiting = ", ".join(key for key in changed if key not in _RELOADED)
                self._fault = f"a change to {waiting} needs a restart" if waiting else None
                log.info("reloaded the rules and words", rules=len(config.rules), note=self._fault)
            before = now

    def _read(self) -> tuple[DaemonConfig, Vocabulary, list[Watch]]:
        config = self._origin.read()
        vocabulary = self._engine.vocabulary.with_words(
            read_words(config.words) if config.words else []
        )
        return config, vocabulary, watches_of(config, vocabulary)

    def _enact(self, config: DaemonConfig, watches: list[Watch]) -> None:
        self._config = config
        self._engine.watch.replace(watches)
        self.news_rules |= {name for name, rule in config.rules.items() if rule.when == "news"}
        self.news_rules -= {name for name, rule in config.rules.items() if rule.when != "news"}

    def _stamps(self) -> list[tuple[int, int, int]]:
        stamps = []
        for path in filter(None, (self._origin.file, self._config.words)):
            with suppress(OSError):
                status = path.stat()
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
        return stamps
