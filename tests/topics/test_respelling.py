import pytest

from radioseg_stream import Engine, Settings
from radioseg_stream.units import Unit
from tests.support import only, segment


def written(engine, text, recogniser="any"):
    return only("unit", segment(engine, [Unit(0, 5, text=text, recogniser=recogniser)]))[0].text


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("北海道の串路市で雪が降りました。", "北海道の釧路市で雪が降りました。"),
        ("希少庁が注意を呼びかけました。", "気象庁が注意を呼びかけました。"),
        ("米中関係について、増田氏が話しました。", "米中関係について、増田氏が話しました。"),
        (
            "停戦が近づき、定戦の条件を話し合いました。",
            "停戦が近づき、停戦の条件を話し合いました。",
        ),
        ("家事を分担する夫婦が増えています。", "家事を分担する夫婦が増えています。"),
    ],
)
def test_a_recognised_name_is_corrected_and_what_people_wrote_is_not(engine, heard, meant):
    assert written(engine, heard) == meant
    assert written(engine, heard, recogniser=None) == heard


def test_the_users_words_fix_the_spelling(tmp_path):
    (tmp_path / "w.csv").write_text("word,reading\n澤邑,さわむら\n", encoding="utf-8")
    engine = Engine(Settings(words=tmp_path / "w.csv"))
    assert written(engine, "沢村さんが会見しました。") == "澤邑さんが会見しました。"
