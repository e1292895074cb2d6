"""Checks what Whisper returned against how much was spoken, and has it listen again if need be."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from radioseg_stream.audio.level import quietest
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.japanese.sentences import ends_politely, punctuated
from radioseg_stream.recognition.protocol import Transcript
from radioseg_stream.recognition.whisper.cleanup import clean_transcript
from radioseg_stream.recognition.whisper.runner import Draft, Runner
from radioseg_stream.recognition.whisper.tokens import text_of
from radioseg_stream.units import SAMPLE_RATE, Doubt, Samples

# A clip holds no pause of half a second, so all of it should have words.
_SUSPECT_HOLE, _LOST_HOLE = 1.4, 2.5  # seconds without a token
_SLOWEST, _FASTEST = 3.5, 10.5  # morae a second; faster speech does not bear squeezing
_EDGES = 0.5  # seconds of a clip that are its margins
_DOUBTFUL, _UNLIKELY, _HOPELESS = -0.25, -0.5, -0.7  # log chance of a token
_LEAST_GRAMMAR = 0.15  # the share of hiragana; sounds that are only transliterated have none
_WORTH_A_GAP = 2.2  # seconds, of a clip in which no word is found at all
_A_BREATH = 1.0  # seconds, with its margins; Whisper makes up a word for one
_WORTH_HALVING = 3.0  # seconds
_SLOWEST_HALF = 5.0  # morae a second; where words were missed, a slow half probably lacks more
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
        return self._transcribe(runs, _SLOWEST) if runs else []

    def _transcribe(
        self, runs: Sequence[Sequence[Samples]], slowest: float
    ) -> list[list[Transcript]]:
        clips, heard = [clip for run in runs for clip in run], self._hear(runs, closely=False)
        if again := [at for at, each in enumerate(heard) if each.is_suspect()]:
            for at, second in zip(
                again, self._hear([[clips[at]] for at in again], closely=True), strict=True
            ):
                heard[at] = max(second, heard[at], key=_Hearing.worth)
        return [
            self._in_halves(each, clip)
            if each.has_lost_its_place(slowest)
            else [*each.transcripts()]
            for each, clip in zip(heard, clips, strict=True)
        ]

    def _in_halves(self, hearing: "_Hearing", clip: Samples) -> list[Transcript]:
        """Whisper loses count of what is repeated, and loops. It does neither in a short clip."""
        whole = list(hearing.transcripts())
        cut = quietest(clip[len(clip) // 4 : -len(clip) // 4]) + len(clip) // 4
        first, second = self._transcribe([[clip[:cut]], [clip[cut:]]], _SLOWEST_HALF)
        if first and first[-1].text and not ends_politely(first[-1].text):
            first[-1] = replace(first[-1], text=first[-1].text.rstrip("、。") + "、")
        shift = cut / SAMPLE_RATE
        halves = first + [replace(t, start=t.start + shift, end=t.end + shift) for t in second]
        return halves if _is_no_worse(halves, whole) else whole

    def _hear(self, runs: Sequence[Sequence[Samples]], closely: bool) -> list["_Hearing"]:
        drafts = self._runner.hear([np.concatenate(run) for run in runs], closely)
        return [
            each for draft, run in zip(drafts, runs, strict=True) for each in _by_clip(draft, run)
        ]


def _is_no_worse(one: list[Transcript], other: list[Transcript]) -> bool:
    lost, other_lost = (sum(t.end - t.start for t in each if not t.text) for each in (one, other))
    return lost <= other_lost and any(each.text for each in one)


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
        own = Draft(draft.tokens[first:stop], times, draft.log_chances[first:stop], draft.doubts)
        yield _Hearing(own, end - start)
        first, start = stop, end


class _Hearing:
    def __init__(self, draft: Draft, seconds: float) -> None:
        self._seconds, self._doubts = seconds, draft.doubts
        self._raw = text_of(draft.tokens)
        ends = [len(text_of(draft.tokens[: n + 1])) for n in range(len(draft.tokens))]
        token_at = [bisect_right(ends, at) for at in range(len(self._raw))]
        self._text, places, self._loop, self._is_uncounted = clean_transcript(
            self._raw, [draft.times[token] for token in token_at]
        )
        self._pace = len(reading_of(self._text)) / max(seconds - _EDGES, _EDGES)
        # A loop's tokens are all but certain, and say nothing of the rest.
        gone = set() if self._loop is None else {*token_at} - {token_at[at] for at in places}
        kept = [token for token in range(len(ends)) if token not in gone]
        self._times = sorted(draft.times[token] for token in kept)
        self._letters = [
            self._times[bisect_left(kept, token_at[at])] for at in places if self._raw[at].isalnum()
        ]
        self._log_chance = sum(draft.log_chances[token] for token in kept) / max(1, len(kept))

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

    def has_lost_its_place(self, slowest: float) -> bool:
        """Whether it has some words, and yet they are not all that the clip holds."""
        is_sparse = self._pace < slowest or bool(self._holes(_LOST_HOLE))
        has_words = bool(self._text) and self._log_chance >= _UNLIKELY
        return has_words and self._seconds > _WORTH_HALVING and (is_sparse or self._is_uncounted)

    def _is_invented(self) -> bool:
        if self._loop and self._log_chance >= _UNLIKELY:
            return False  # what came before the loop was heard well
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
        if not self._text or self._is_invented():
            if self._seconds > (_A_BREATH if self._text else _WORTH_A_GAP):
                yield Transcript(None, 0, self._seconds)
            return
        text, confidence = punctuated(self._text), math.exp(self._log_chance)
        clauses, starts, done = _CLAUSE.findall(text), [], 0
        for clause in clauses:
            starts.append(self._letters[min(done, len(self._letters) - 1)] if done else 0.0)
            done += sum(map(str.isalnum, clause))
        found = [
            Transcript(clause, start, end, confidence, self._doubts_about(clause.encode()))
            for clause, (start, end) in zip(
                clauses, pairwise([*starts, self._seconds]), strict=True
            )
        ]
        lost = [Transcript(None, start, end) for start, end in self._holes(_LOST_HOLE)]
        yield from sorted(found + lost, key=lambda each: each.start)

    def _doubts_about(self, clause: bytes) -> tuple[Doubt, ...]:
        return tuple(doubt for doubt in self._doubts if doubt.before + doubt.token in clause)
