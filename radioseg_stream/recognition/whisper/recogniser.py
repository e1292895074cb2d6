"""Checks what Whisper returned against how much was spoken, and has it listen again if need be."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.japanese.sentences import punctuated
from radioseg_stream.recognition.protocol import Transcript
from radioseg_stream.recognition.whisper.cleanup import clean_transcript
from radioseg_stream.recognition.whisper.runner import Draft, Runner
from radioseg_stream.recognition.whisper.tokens import text_of
from radioseg_stream.units import SAMPLE_RATE, Samples

# A clip holds no pause of half a second, so all of it should have words.
_SUSPECT_HOLE, _LOST_HOLE = 1.4, 2.5  # seconds without a token
_SLOWEST, _FASTEST = 3.5, 10.5  # morae a second; faster speech does not bear squeezing
_EDGES = 0.5  # seconds of a clip that are its margins
_DOUBTFUL, _HOPELESS = -0.25, -0.7  # log chance of a token
_LEAST_GRAMMAR = 0.15  # the share of hiragana; sounds that are only transliterated have none
_WORTH_A_GAP = 2.2  # seconds, of a clip in which no word is found at all
_CLAUSE = re.compile("[^、。!?]+[、。!?」』)]*")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_AFTER_A_MARK = 1.5  # tokens that may be misplaced for the sake of cutting at a comma or a stop
_CONTEXT = 16.0  # seconds; neighbouring sentences settle many homophones


class Whisper:
    def __init__(self, name: str, runner: Runner) -> None:
        self.name, self._runner = name, runner
        self.context = _CONTEXT if runner.tells_times else 0.0

    def transcribe(self, clips: Sequence[Samples]) -> list[list[Transcript]]:
        return self.transcribe_runs([[clip] for clip in clips])

    def transcribe_runs(self, runs: Sequence[Sequence[Samples]]) -> list[list[Transcript]]:
        clips, heard = [clip for run in runs for clip in run], self._hear(runs, closely=False)
        if again := [at for at, each in enumerate(heard) if each.is_suspect()]:
            for at, second in zip(
                again, self._hear([[clips[at]] for at in again], closely=True), strict=True
            ):
                heard[at] = max(second, heard[at], key=_Hearing.worth)
        return [list(each.transcripts()) for each in heard]

    def _hear(self, runs: Sequence[Sequence[Samples]], closely: bool) -> list["_Hearing"]:
        drafts = self._runner.hear([np.concatenate(run) for run in runs], closely)
        return [
            each for draft, run in zip(drafts, runs, strict=True) for each in _by_clip(draft, run)
        ]


def _by_clip(draft: Draft, run: Sequence[Samples]) -> Iterator["_Hearing"]:
    # A mark, or the rest of a character, stays with what comes before it.
    texts = [text_of(draft.tokens[:count]) for count in range(len(draft.tokens) + 1)]
    cuts = [
        n
        for n, (a, b) in enumerate(pairwise(texts))
        if b.startswith(a) and b[len(a) : len(a) + 1] not in "、。!?」"
    ]
    first, start = 0, 0.0
    for number, clip in enumerate(run, 1):
        end, stop = start + len(clip) / SAMPLE_RATE, len(draft.tokens)
        if number < len(run):
            # Where the fewest tokens are on the wrong side; the time of any one may be far off.
            late = [time >= end for time in draft.times]
            choices = (cut for cut in (*cuts, stop) if cut >= first)
            stop = min(
                choices,
                key=lambda cut: (
                    sum(late[:cut])
                    + late[cut:].count(False)
                    - _AFTER_A_MARK * texts[cut].endswith(("、", "。"))
                ),
            )
        times = [min(max(time - start, 0), end - start) for time in draft.times[first:stop]]
        yield _Hearing(
            Draft(draft.tokens[first:stop], times, draft.log_chances[first:stop]), end - start
        )
        first, start = stop, end


class _Hearing:
    def __init__(self, draft: Draft, seconds: float) -> None:
        self._draft, self._seconds = draft, seconds
        self._raw = text_of(draft.tokens)
        self._text = clean_transcript(self._raw)
        self._pace = len(reading_of(self._text)) / max(seconds - _EDGES, _EDGES)
        self._times = sorted(draft.times)
        self._log_chance = sum(draft.log_chances) / max(1, len(draft.tokens))

    def _holes(self, longer_than: float) -> list[tuple[float, float]]:
        spans = pairwise([0, *self._times, self._seconds - _EDGES / 2])
        return [(start, end) for start, end in spans if end - start > longer_than]

    def is_suspect(self) -> bool:
        return (
            self._log_chance < _DOUBTFUL
            or not self._text
            or len(self._text) < len(self._raw.strip())
            or bool(self._holes(_SUSPECT_HOLE))
            or (self._seconds > _WORTH_A_GAP and not _SLOWEST < self._pace < _FASTEST)
        )

    def _is_invented(self) -> bool:
        has_grammar = len(_HIRAGANA.findall(self._text)) >= _LEAST_GRAMMAR * len(self._text)
        too_slow = self._seconds > _WORTH_A_GAP and self._pace < _SLOWEST
        looped = 2 * len(self._text) < len(self._raw)
        doubts = (self._log_chance < _DOUBTFUL) + (not has_grammar) + too_slow + looped
        return doubts >= 2 or self._log_chance < _HOPELESS

    def worth(self) -> float:
        """The share of the clip that has words, less the doubt about them."""
        missing = sum(end - start for start, end in self._holes(_SUSPECT_HOLE)) / self._seconds
        kept = len(self._text) / max(1, len(self._raw.strip()))
        return kept - missing + self._log_chance + min(0, self._pace / _SLOWEST - 1)

    def transcripts(self) -> Iterator[Transcript]:
        draft = self._draft
        if not self._text or self._is_invented():
            if self._text or self._seconds > _WORTH_A_GAP:
                yield Transcript(None, 0, self._seconds)
            return
        text, confidence = punctuated(self._text), math.exp(self._log_chance)
        # Where each clause starts, by its share of the letters, which cleaning hardly changes.
        letters = [
            sum(map(str.isalnum, text_of(draft.tokens[: n + 1]))) for n in range(len(draft.tokens))
        ]
        clauses, starts, done = _CLAUSE.findall(text), [], 0
        for clause in clauses:
            token = min(bisect_right(letters, done), len(letters) - 1)
            starts.append(self._times[token] if done else 0.0)
            done += sum(map(str.isalnum, clause))
        found = [
            Transcript(clause, start, end, confidence)
            for clause, (start, end) in zip(
                clauses, pairwise([*starts, self._seconds]), strict=True
            )
        ]
        lost = [Transcript(None, start, end) for start, end in self._holes(_LOST_HOLE)]
        yield from sorted(found + lost, key=lambda each: each.start)
