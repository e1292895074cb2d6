import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.airtime.belief import KINDS, Belief, Step
from radioseg_stream.airtime.features import SPAN, WINDOW, Features
from radioseg_stream.japanese.morae import CONSONANTS, VOWELS
from radioseg_stream.japanese.reading import UserWord
from radioseg_stream.topics.encoder import direction
from radioseg_stream.topics.grams import gram_slots
from radioseg_stream.topics.scorer import score
from radioseg_stream.topics.vocabulary import load_vocabulary
from radioseg_stream.units import Unit
from tests.support import STORIES, units_of

SAID = st.lists(
    st.sampled_from([*(line for story in STORIES for line in story), "え", "また、"]),
    min_size=2,
    max_size=30,
)


@given(SAID, st.integers(1, WINDOW))
def test_shared_matter_is_what_the_story_so_far_has_said(engine, texts, age):
    vocabulary, features = engine.vocabulary, Features(engine.vocabulary)
    run = [score(Unit(0, 1, text=text), vocabulary, 0.8) for text in texts]
    *story, last = run[-age - 1 :]
    row = [features.feed(scored) for scored in run][-1].span[age]
    for name, items_of, rarity in (
        ("shared_words", lambda scored: scored.content, vocabulary.rarity),
        ("shared_morae", lambda scored: gram_slots(scored.folded), vocabulary.gram_rarity),
    ):
        said = {item for scored in story for item in items_of(scored)}
        shared = sum(rarity[item] for item in items_of(last) if item in said)
        assert row[SPAN.index(name)] == pytest.approx(math.log1p(shared), abs=1e-5)


def move(step, old, new):
    return 1 if new[1] else step.ending[old] * step.after[old[0], new[0]]


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_looking_back_agrees_with_counting_every_path(seed, count):
    draw, belief = np.random.default_rng(seed).uniform, Belief()
    shape = (len(KINDS), WINDOW + 1)
    steps = [Step(draw(size=shape), draw(size=shape), draw(size=(6, 5))) for _ in range(count)]
    paths = {((kind, 0),): steps[0].after[-1, kind] * steps[0].fit[kind, 0] for kind in range(5)}
    for step in steps[1:]:
        paths = {
            (*path, state): chance * step.fit[state] * move(step, path[-1], state)
            for path, chance in paths.items()
            for state in [(path[-1][0], path[-1][1] + 1), *((kind, 0) for kind in range(5))]
        }
    expected = np.zeros((2, count, 5))
    for path, chance in paths.items():
        for at, (kind, age) in enumerate(path):
            expected[:, at, kind] += chance, chance * (age == 0)
    for step in steps:
        belief.feed(step)
    assert np.allclose(belief.looking_back(count), expected / sum(paths.values()))


@pytest.mark.parametrize(
    ("text", "opening"), [("また、雨です。", "マタ"), ("またぎの里です。", "")]
)
def test_an_opening_is_whole_words(engine, text, opening):
    assert score(Unit(0, 1, text=text), engine.vocabulary).opening == opening


def test_a_word_that_is_listed_while_a_stream_is_open_is_evidence():
    vocabulary = load_vocabulary(None, None)
    features = Features(vocabulary)
    vocabulary.become(vocabulary.with_words([UserWord("光陽製菓", "コーヨーセーカ")]))
    run = [score(Unit(0, 1, text="光陽製菓です。"), vocabulary) for _ in range(2)]
    assert [features.feed(scored) for scored in run][-1].span[1, SPAN.index("shared_words")] > 0


def heard(engine, text, wrong=None):
    """As phonemes, of which the one so many from the end is misheard."""
    (unit,) = units_of([text], spoken=True)
    said = [*unit.phonemes]
    if wrong:
        said[-wrong] = "r" if said[-wrong] in CONSONANTS else "o"
    return score(Unit(unit.start, unit.end, tuple(said)), engine.vocabulary)


@pytest.mark.parametrize("wrong", range(1, 7))
def test_a_sentence_ends_though_one_phoneme_of_its_ending_is_misheard(engine, wrong):
    assert heard(engine, "県は橋の通行を再開しました。", wrong).ends_sentence
    assert not heard(engine, "県は橋の通行を再開しましたが、").ends_sentence


def test_misheard_sentences_still_mean_what_they_did(engine):
    chance, sentences = random.Random(0), [line for story in STORIES for line in story]
    clean = np.array([direction(heard(engine, each).meaning) for each in sentences])
    for number, unit in enumerate(units_of(sentences, spoken=True)):
        said = [chance.choice(VOWELS) if chance.random() < 0.1 else p for p in unit.phonemes]
        meaning = score(Unit(0, 5, tuple(said)), engine.vocabulary).meaning
        assert (clean @ meaning).argmax() == number
