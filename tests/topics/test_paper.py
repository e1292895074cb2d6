"""The paper's formulas, on cases small enough to check with a pencil."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.topics import paper
from radioseg_stream.topics.lexicon import Lexicon


def test_chi_square():
    # Both columns total 20, so the ideal counts are 5, 5 and 15, 15.
    vectors = paper.chi_square(np.array([[8.0, 2.0], [12.0, 18.0]]))
    assert vectors == pytest.approx(np.array([[9 / 5, 0], [0, 9 / 15]]))


def test_only_the_five_longest_words_start_at_each_point():
    lexicon = Lexicon(["カキクケコサシ"[:end] for end in range(1, 8)] + ["シ"])
    spans = paper.longest_candidates(lexicon.candidates("カキクケコサシ"))
    assert [span[:2] for span in spans] == [(0, 3), (0, 4), (0, 5), (0, 6), (0, 7), (6, 7)]


def test_each_topic_chooses_its_own_words_and_w_is_shared():
    spans = [(0, 2, 0), (0, 4, 1), (2, 4, 2)]
    vectors = np.array([[3.0, 0.0], [5.0, 9.0], [3.0, 1.0]])
    similarities, table = paper.similarity(spans, vectors, 4)
    assert similarities == pytest.approx([6 / 3, 9 / 3])
    assert paper.chosen_words(spans, vectors[:, 0], table[:, 0]) == [0, 2]
    assert paper.chosen_words(spans, vectors[:, 1], table[:, 1]) == [1]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 3), st.integers(0, 9)), max_size=7))
def test_the_choice_is_the_best_of_all(words):
    spans = [(start, start + length, 0) for start, length, _ in words]
    values = np.array([word[2] for word in words], float).reshape(-1, 1)
    best = max(
        values[list(chosen)].sum()
        for count in range(len(spans) + 1)
        for chosen in combinations(range(len(spans)), count)
        if all(
            spans[a][1] <= spans[b][0] or spans[b][1] <= spans[a][0]
            for a, b in combinations(chosen, 2)
        )
    )
    similarities, table = paper.similarity(spans, values, 9)
    assert similarities[0] * max(1, len(spans)) == pytest.approx(best)
    assert values[paper.chosen_words(spans, values[:, 0], table[:, 0])].sum() == best


def test_expansion_is_the_mean_by_co_occurrence():
    vectors = np.array([[8.0, 0.0], [0.0, 4.0], [0.0, 0.0], [0.0, 0.0]])
    expanded = paper.expand(vectors, np.array([2, 2]), np.array([0, 1]), np.array([3.0, 1.0]))
    assert expanded.tolist() == [[8, 0], [0, 4], [6, 1], [0, 0]]


def test_mutual_information():
    assert paper.mutual_information(4, 8, 16, 256) == 3
