import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.syntax import parse
from tests.support import STORIES

PIECES = [line[at : at + 7] for story in STORIES for line in story for at in range(0, len(line), 7)]


def heads(sentence):
    return {each.text: phrase.text for phrase in parse(sentence) for each in phrase.modifiers}


@pytest.mark.parametrize(
    ("sentence", "phrase", "head"),
    [
        ("政府は新しい制度を作る方針を固めました", "政府は", "固めました"),
        ("政府は新しい制度を作る方針を固めました", "制度を", "作る"),
        ("政府は新しい制度を作る方針を固めました", "作る", "方針を"),
        ("店を営む男性が、山で倒れているのが見つかりました", "男性が、", "見つかりました"),
        ("九州を中心に雨が降りました", "九州を", "中心に"),
        ("県が事故について説明しました", "県が", "説明しました"),
        ("北部は雪が降り、南部は晴れました", "北部は", "降り、"),
        ("選手はおよそ42.195キロを走りました", "およそ42.195キロを", "走りました"),
        ("知事は「街を、変える」と述べました", "「街を、変える」と", "述べました"),
    ],
)
def test_a_phrase_modifies_the_right_one(sentence, phrase, head):
    assert heads(sentence)[phrase] == head


@given(st.lists(st.sampled_from([*PIECES, "「", "」", "、", " ", "は"]), min_size=1).map("".join))
def test_any_text_is_one_tree_whose_links_never_cross(text):
    def said(phrase):
        return "".join(map(said, reversed(phrase.modifiers))) + phrase.text

    assert said(parse(text)[-1]) == text
