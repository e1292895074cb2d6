"""What all the streams of one process share: the topic model and the recogniser."""

import asyncio
import threading

from radioseg_stream.cpus import usable_cpus
from radioseg_stream.recognition.pool import Recogniser, RecognitionPool
from radioseg_stream.settings import Settings
from radioseg_stream.sources.tables import read_words
from radioseg_stream.stories.paper_tracker import PaperTracker
from radioseg_stream.stories.segmenter import Segmenter
from radioseg_stream.stories.tracker import StoryTracker, Tracker
from radioseg_stream.stories.watch import WatchList, watched_words
from radioseg_stream.topics.model import load_model
from radioseg_stream.topics.vocabulary import Vocabulary


class Engine:
    """Making one reads the model, which blocks. Whisper is loaded only when audio needs it."""

    def __init__(self, settings: Settings, recogniser: Recogniser | None = None) -> None:
        self.settings = settings
        self.workers = settings.threads or usable_cpus()
        model = load_model(settings.model)
        words = read_words(settings.words) if settings.words else []
        watched = watched_words(settings.watch, [*model.user_words, *words])
        self.vocabulary = Vocabulary(model, words, listen_for=watched)
        self.watch = WatchList(watched, self.vocabulary)
        self._recogniser = recogniser
        self._loading = threading.Lock()
        self._pool: RecognitionPool | None = None

    def segmenter(self) -> Segmenter:
        tracker: Tracker
        if self.settings.method == "paper":
            tracker = PaperTracker(self.vocabulary)
        else:
            tracker = StoryTracker(self.vocabulary, self.settings.patience)
        return Segmenter(self.vocabulary, tracker, self.watch, self.settings.close_after)

    def recogniser(self) -> Recogniser:
        with self._loading:
            if self._recogniser is None:
                from radioseg_stream.recognition.store import model_folder
                from radioseg_stream.recognition.whisper import Whisper

                folder = model_folder(self.settings.recogniser)
                self._recogniser = Whisper(folder, self.settings.device, self.workers)
            return self._recogniser

    async def pool(self) -> RecognitionPool:
        recogniser = self._recogniser or await asyncio.to_thread(self.recogniser)
        if self._pool is None:
            self._pool = RecognitionPool(recogniser, self.workers)
        return self._pool

    def close(self) -> None:
        """Stop the workers. The engine can be used again, from this event loop or another."""
        if self._pool is not None:
            self._pool.close()
            self._pool = None
