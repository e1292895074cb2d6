"""What all the streams of one process share: the topic model and the recogniser."""

import asyncio
import threading
from typing import TYPE_CHECKING

from radioseg_stream.airtime.paper_tracker import PaperTracker
from radioseg_stream.airtime.tracker import StoryTracker, Tracker
from radioseg_stream.alerts.watch import Watch, Watcher, WatchList
from radioseg_stream.japanese.dictionary import load_dictionary
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.pipeline.segmenter import Segmenter
from radioseg_stream.plumbing.cpus import usable_cpus
from radioseg_stream.recognition.choice import load_recogniser
from radioseg_stream.recognition.protocol import Recogniser, name_of
from radioseg_stream.recognition.scheduler import Scheduler
from radioseg_stream.settings import Settings
from radioseg_stream.threads.linker import Linker
from radioseg_stream.topics.encoder import shipped_encoder
from radioseg_stream.topics.vocabulary import load_vocabulary
from radioseg_stream.units import Proofreader

if TYPE_CHECKING:
    from radioseg_stream.recognition.reuse.memory import Memory


class Engine:
    """Making one reads the model, which blocks. Whisper is loaded only when audio needs it."""

    def __init__(self, settings: Settings, recogniser: Recogniser | None = None) -> None:
        self.settings = settings
        self.workers = settings.threads or usable_cpus()
        self.vocabulary = load_vocabulary(settings.model, settings.words)
        self.watch = WatchList(
            [
                Watch(parse_query(text, self.vocabulary.reader))
                for text in dict.fromkeys(settings.watch)
            ]
        )
        self._recogniser = recogniser
        self._may_step_down = recogniser is None and settings.recogniser is None
        self._proofreader: Proofreader | None = None
        self._is_ready = False  # for audio
        self._loading = threading.Lock()
        self._scheduler: Scheduler | None = None
        self._memory: Memory | None = None

    def segmenter(
        self, origin: str = "", station: str = "", linker: Linker | None = None
    ) -> Segmenter:
        tracker: Tracker
        if self.settings.method == "paper":
            tracker = PaperTracker(self.vocabulary)
        else:
            tracker = StoryTracker(self.vocabulary, self.settings.patience)
        linker = linker or Linker()
        watcher = Watcher(self.watch, station, self.vocabulary, linker)
        parts = (self.vocabulary, tracker, watcher, linker, self.settings.close_after)
        return Segmenter(*parts, origin, lambda: self._proofreader)

    def recogniser(self) -> Recogniser:
        from radioseg_stream.recognition.proofreading.cache import proofreader_for

        with self._loading:
            if self._recogniser is None:
                self._recogniser = self._load(self.settings.recogniser)
            if not self._is_ready:
                name = name_of(self._recogniser)
                self._proofreader = proofreader_for(self.settings.proofreader, name)
                self._is_ready = True
            return self._recogniser

    async def scheduler(self) -> Scheduler:
        recogniser = await asyncio.to_thread(self.recogniser)
        if self._scheduler is None:
            self._scheduler = Scheduler(recogniser, self.workers)
        return self._scheduler

    def memory(self) -> "Memory":
        """Of the audio that its streams have heard, until it is closed."""
        from radioseg_stream.recognition.reuse.memory import Memory

        self._memory = self._memory or Memory(3600 * self.settings.remember)
        return self._memory

    def lighter_recogniser(self) -> Recogniser | None:
        """One to step down to in a crowd, unless the user has said which to use."""
        from radioseg_stream.recognition.whisper.cache import LIGHTER

        if not self._may_step_down or name_of(self.recogniser()) == LIGHTER:
            return None
        return self._load(LIGHTER)

    def _load(self, name: str | None) -> Recogniser:
        recogniser = load_recogniser(name, self.settings.device, self.workers)
        load_dictionary()  # now, or the first unit would wait for them
        shipped_encoder()
        return recogniser

    def close(self) -> None:
        """Stop the workers. The engine can be used again, from this event loop or another."""
        if self._scheduler is not None:
            self._scheduler.close()
            self._scheduler = self._memory = None
