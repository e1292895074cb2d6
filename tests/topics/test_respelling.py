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


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("島根県のつわの町で火事がありました。", "島根県の津和野町で火事がありました。"),
        ("広島県三好市で火事がありました。", "広島県三次市で火事がありました。"),
        ("岩手県によりますと、久慈市と小舟戸市です。", None),  # not quite 大船渡, so left alone
        ("岩手県の大舟戸市で火事がありました。", "岩手県の大船渡市で火事がありました。"),
        ("岩手県によりますと、大舟渡市です。", "岩手県によりますと、大船渡市です。"),
        ("大住半島で雨が強まっています。", "大隅半島で雨が強まっています。"),
        ("上伸越自動車道が通行止めです。", "上信越自動車道が通行止めです。"),
        ("徳島県の三好市で火事がありました。", None),
        ("長野県の小さな村と、岐阜県の温泉町です。", None),
        ("千葉県船橋市市内と、ヨーク半島と、野母半島です。", None),
    ],
)
def test_a_place_is_spelled_by_its_prefecture_or_its_ending(engine, heard, meant):
    assert written(engine, heard) == (meant or heard)


def test_the_users_words_fix_the_spelling(tmp_path):
    (tmp_path / "w.csv").write_text("word,reading\n澤邑,さわむら\n", encoding="utf-8")
    engine = Engine(Settings(words=tmp_path / "w.csv"))
    assert written(engine, "沢村さんが会見しました。") == "澤邑さんが会見しました。"
