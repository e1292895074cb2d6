"""Audio is a string, with a letter to a frame: A is loud speech, a quiet speech, . a pause."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.audio.splitter import FRAME_SECONDS, PauseSplitter
from radioseg_stream.audio.vad import DETECTORS, FRAME
from radioseg_stream.units import Loss, Silence, Skip, Utterance
from tests.support import silence


class Loudness:
    hangover = 0

    def __call__(self, block):
        return [bool(np.abs(frame).max() > 0.01) for frame in block.reshape(-1, FRAME)]


def audio(pattern):
    levels = [{"A": 0.5, "a": 0.1, ".": 0}[letter] for letter in pattern]
    return np.outer(levels, np.resize([1, -1], FRAME)).ravel().astype(np.float32)


def cuts(pieces, detector=None, kind=Utterance, **options):
    splitter = PauseSplitter(detector or Loudness(), 0.5, **options)
    found = [
        c for p in pieces for c in (splitter.skip(p) if isinstance(p, Skip) else splitter.feed(p))
    ]
    return [cut for cut in found + splitter.flush() if isinstance(cut, kind)]


def frames(utterances):
    return [(round(u.start / FRAME_SECONDS), round(u.end / FRAME_SECONDS)) for u in utterances]


def test_half_a_second_ends_a_unit_and_less_does_not():
    word = "A" * 10
    assert frames(cuts([audio(word + "." * 15 + word + "." * 17)])) == [(0, 35)]
    assert frames(cuts([audio(word + "." * 16 + word + "." * 16)])) == [(0, 10), (26, 36)]


def test_the_detectors_hangover_is_allowed_for():
    detector = Loudness()
    detector.hangover = 3
    heard = "A" * 13 + "." * 13 + "A" * 13 + "." * 17
    assert frames(cuts([audio(heard)], detector)) == [(0, 10), (26, 36)]


def test_endless_speech_is_cut_at_its_quietest_point():
    first, second = cuts([audio("A" * 450 + "a" * 5 + "A" * 445)])
    assert frames([first, second]) == [(0, 452), (452, 900)]
    assert len(first.samples) + len(second.samples) == 900 * FRAME


def test_early_pieces_add_up_to_the_utterance():
    pieces = cuts([audio("A" * 150 + "...." + "A" * 150 + "." * 20)], piece=3)
    assert [piece.final for piece in pieces] == [False, False, True]
    assert (frames(pieces)[0][0], frames(pieces)[-1][1]) == (0, 304)
    assert sum(np.count_nonzero(piece.samples) for piece in pieces) == 300 * FRAME


def test_times_stay_true_after_a_loss():
    pieces = [audio("A" * 20), Skip(10, "test"), audio("A" * 20)]
    before, loss, after = cuts(pieces, kind=Utterance | Loss)
    assert (before.end, loss.start, loss.end, after.start) == pytest.approx(
        (0.64, 0.64, 10.64, 10.64)
    )


def test_dead_air_and_its_end():
    began, ended = cuts([audio("A" * 20 + "." * 100 + "A" * 20)], kind=Silence, dead_air=2)
    assert (began.start, began.end, ended.end) == (pytest.approx(0.64), None, pytest.approx(3.84))


@given(
    st.lists(st.tuples(st.sampled_from("Aa."), st.sampled_from([1, 4, 17, 160, 500])), max_size=9),
    st.integers(300, 50_000),
    st.sampled_from([3, math.inf]),
)
def test_the_size_of_the_pieces_changes_nothing(runs, size, piece):
    samples = audio("".join(letter * count for letter, count in runs))
    whole = cuts([samples], piece=piece)
    parts = cuts(np.split(samples, range(size, len(samples), size)), piece=piece)
    assert frames(parts) == frames(whole)
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(whole, parts, strict=True))
    assert all(0 <= utterance.end - utterance.start < 25 for utterance in whole)


@pytest.mark.parametrize("name", DETECTORS)
def test_real_detectors_find_the_pauses_between_sentences(speech, name):
    found = cuts([speech], DETECTORS[name]())
    assert 4 <= len(found) <= 14
    assert max(b.start - a.end for a, b in pairwise(found)) > 2
    assert cuts([silence(5)], DETECTORS[name]()) == []
