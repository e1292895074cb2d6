"""What all the streams of one process share: the topic model and the recogniser."""

import asyncio
import threading

from radioseg_stream.cpus import usable_cpus
from radioseg_stream.recognition.protocol import Recogniser
from radioseg_stream.recognition.scheduler import Scheduler
from radioseg_stream.settings import Settings
from radioseg_stream.stories.paper_tracker import PaperTracker
from radioseg_stream.stories.segmenter import Segmenter
from radioseg_stream.stories.tracker import StoryTracker, Tracker
from radioseg_stream.stories.watch import WatchList
from radioseg_stream.topics.vocabulary import load_vocabulary


class Engine:
    """Making one reads the model, which blocks. Whisper is loaded only when audio needs it."""

    def __init__(self, settings: Settings, recogniser: Recogniser | None = None) -> None:
        self.settings = settings
        self.workers = settings.threads or usable_cpus()
        self.vocabulary = load_vocabulary(settings.model, settings.words, settings.watch)
        self.watch = WatchList(self.vocabulary)
        self._recogniser = recogniser
        self._loading = threading.Lock()
        self._scheduler: Scheduler | None = None

    def segmenter(self, origin: str = "") -> Segmenter:
        tracker: Tracker
        if self.settings.method == "paper":
            tracker = PaperTracker(self.vocabulary)
        else:
            tracker = StoryTracker(self.vocabulary, self.settings.patience)
        return Segmenter(self.vocabulary, tracker, self.watch, self.settings.close_after, origin)

    def recogniser(self) -> Recogniser:
        with self._loading:
            if self._recogniser is None:
                from radioseg_stream.recognition.whisper.cache import model_folder
                from radioseg_stream.recognition.whisper.model import Whisper

                folder = model_folder(self.settings.recogniser)
                self._recogniser = Whisper(folder, self.settings.device, self.workers)
            return self._recogniser

    async def scheduler(self) -> Scheduler:
        recogniser = self._recogniser or await asyncio.to_thread(self.recogniser)
        if self._scheduler is None:
            self._scheduler = Scheduler(recogniser, self.workers)
        return self._scheduler

    def close(self) -> None:
        """Stop the workers. The engine can be used again, from this event loop or another."""
        if self._scheduler is not None:
            self._scheduler.close()
            self._scheduler = None
