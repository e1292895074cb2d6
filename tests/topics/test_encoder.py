import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.reading import clean
from radioseg_stream.topics.encoder import direction, shipped_encoder
from radioseg_stream.topics.sense import Role
from tests.support import STORIES


def test_a_sentence_is_nearest_to_its_own_story():
    vectors = [
        [direction(shipped_encoder().read(line).vector) for line in each] for each in STORIES
    ]
    openings = np.array([direction(sum(earlier)) for *earlier, _ in vectors])
    assert [(openings @ last).argmax() for *_, last in vectors] == list(range(len(STORIES)))


@pytest.mark.parametrize(
    ("earlier", "text", "role"),
    [
        ("", "大手の製紙会社が、北海道の工場を来年で閉じると発表しました。", Role.LEAD),
        ("", "従業員は、ほかの工場に移るということです。", Role.BODY),
        ("続いては、", "夏休みの宿題にまつわる話題です。", Role.ANNOUNCE),
        ("", "いやあ、まいっちゃいましたよ。", Role.TALK),
    ],
)
def test_it_tells_what_a_sentence_is_for(earlier, text, role):
    assert np.argmax(shipped_encoder().read(text, earlier).roles) == role


@given(st.text(), st.text(), st.sampled_from([1, 500]))
def test_any_text_can_be_read(text, earlier, times):
    gist = shipped_encoder().read(clean(text) * times, clean(earlier) * times)
    assert np.isfinite([*gist.vector, gist.closes]).all() and sum(gist.roles) == pytest.approx(1)
