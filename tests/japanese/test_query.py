import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import RadiosegError
from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.japanese.reading import Reader, clean
from tests.support import QUERY_CASES, radioseg

READER = Reader([])


@pytest.mark.parametrize(("query", "text", "found"), QUERY_CASES)
def test_words_match_as_people_type_them(query, text, found):
    passage, asked = Passage(clean(text), READER.read(text), False), parse_query(query, READER)
    assert asked.holds(lambda keyword: bool(keyword.find(passage))) == found
    for term in (term for word in asked.keywords for term in word.terms if passage.find(term)):
        assert term.keys() & passage.keys() and any(s in passage.forms for s in term.signs())


def test_a_query_is_explained_and_tried():
    tried = ("--try", "日本銀行が見つけた。", "--try", "強い自身なあり", "--try", "地震の訓練")
    shown = radioseg("query", '(日銀OR地震OR沈む) NOT "訓練"', *tried, status=1).stdout
    for part in ("any of:", "also: 日本銀行", "沈み", "heard as: ジシン", "in that spelling only"):
        assert part in shown
    verdicts = [line.partition(":")[0] for line in shown.splitlines()[-3:]]
    assert verdicts == ["by spelling", "by sound", "no match"]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("", "missing"),
        ("!!", "not a word"),
        ("NOT 地震", "needs a word"),
        ("地震 NOT 地震", "rules it out"),
        ("NHKOR民放", "put spaces"),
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
