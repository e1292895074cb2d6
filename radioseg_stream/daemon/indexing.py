"""Keeps a journal's search index current, so that no search has much to catch up on."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.library import Library
from radioseg_stream.topics.vocabulary import Vocabulary

_REST = 5.0  # seconds between updates
_IDLE = 60.0  # seconds without a story, after which what has expired is dropped all the same


@contextmanager
def kept_indexed(journal: Path, vocabulary: Vocabulary, news: threading.Event) -> Iterator[None]:
    ended = threading.Event()

    def run() -> None:
        fault = None
        while not ended.wait(_REST):
            news.wait(_IDLE)
            news.clear()
            try:
                if not ended.is_set():
                    with closing(Library(journal, vocabulary)) as library:
                        library.update()
                fault = None
            except RadiosegError as error:
                if fault != (fault := str(error)):
                    log.warning("search will have to catch up by itself", error=fault)

    threading.Thread(target=run, name="indexing", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        news.set()
