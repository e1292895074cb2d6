import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import RadiosegError
from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.japanese.reading import Reader, clean

READER = Reader([])


def holds(query, text):
    passage = Passage(clean(text), READER.read(text), False)
    return parse_query(query, READER).holds(lambda keyword: bool(keyword.find(passage)))


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("震度7", "震度七の揺れ", True),
        ("震度七", "震度７の揺れ", True),
        ("台風10号", "台風十号が近づく", True),
        ("23区", "東京23区で", True),
        ("7時", "午後17時に", False),
        ("震度5", "震度1の揺れで、気温は15度", False),
        ("新幹線", "東北新幹線は", True),
        ("京都", "東京都は", False),
        ("高橋", "髙橋さん", True),
        ("髙橋", "高橋さん", True),
        ("吉田", "𠮷田さん", True),
        ("ｎｈｋ", "NHKの調べ", True),
        ("地震 NOT 訓練", "地震の訓練", False),
        ("台風、大雪", "大雪です", True),
    ],
)
def test_words_match_as_people_type_them(query, text, found):
    assert holds(query, text) == found


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("", "missing"),
        ("!!", "not a word"),
        ("NOT 地震", "needs a word"),
        ("地震 NOT 地震", "rules it out"),
        ("(地震", "not closed"),
        ("地震 AND", "missing"),
        ("(" * 11 + "地震" + ")" * 11, "nested"),
        ("あ" * 1001, "limit"),
    ],
)
def test_a_query_that_cannot_match_is_refused(query, reason):
    with pytest.raises(RadiosegError, match=reason):
        parse_query(query, READER)


@given(st.lists(st.sampled_from([*'()"、', "地震", "7", "AND", "OR", "NOT"]), max_size=8))
def test_any_query_is_refused_or_needs_a_word(tokens):
    try:
        query = parse_query(" ".join(tokens), READER)
    except RadiosegError as error:
        assert "cannot be used" in str(error)
    else:
        assert query.wanted and not query.holds(lambda _: False)
