import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.stories.features import FEATURES, WINDOW, FeatureStream
from radioseg_stream.stories.programme import Programme
from radioseg_stream.topics.grams import gram_slots
from radioseg_stream.topics.scorer import score
from radioseg_stream.units import Unit
from tests.support import STORIES

SAID = st.lists(
    st.sampled_from([*(line for story in STORIES for line in story), "え", "また、"]),
    min_size=2,
    max_size=30,
)


def spoken(texts, vocabulary):
    programme = Programme()
    return [programme.feed(score(Unit(0, 1, text=text), vocabulary, 0.8)) for text in texts]


@given(SAID)
def test_units_give_the_same_bits_together_and_singly(engine, texts):
    run, stream = spoken(texts, engine.vocabulary), FeatureStream(engine.vocabulary)
    singly = zip(*[stream.feed([each]) for each in run], strict=True)
    for table, parts in zip(FeatureStream(engine.vocabulary).feed(run), singly, strict=True):
        assert np.array_equal(table, np.concatenate(parts))


@given(SAID, st.integers(1, WINDOW))
def test_shared_matter_is_what_the_story_so_far_has_said(engine, texts, age):
    vocabulary = engine.vocabulary
    run = spoken(texts, vocabulary)
    *story, last = [part.scored for part in run[-age - 1 :]]
    row = FeatureStream(vocabulary).feed(run).features[-1, age]
    for name, items_of, rarity in (
        ("shared_words", lambda scored: scored.content, vocabulary.rarity),
        ("shared_morae", lambda scored: gram_slots(scored.folded), vocabulary.gram_rarity),
    ):
        said = {item for scored in story for item in items_of(scored)}
        shared = sum(rarity[item] for item in items_of(last) if item in said)
        assert row[FEATURES.index(name)] == pytest.approx(math.log1p(shared), abs=1e-5)
