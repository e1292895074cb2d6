import random
from dataclasses import replace
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import Engine, Settings
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
from radioseg_stream.units import Doubt, Unit
from tests.support import STORIES, only, segment, units_of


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


def doubt(before, token, other, odds):
    return Doubt(before.encode(), token.encode(), (other.encode(),), [odds])


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        (
            "山林の火災は、けさ、消防が沈下を確認しました。",
            "山林の火災は、けさ、消防が鎮火を確認しました。",
        ),
        (
            "県警は巡査を定食3か月の懲戒処分にしました。",
            "県警は巡査を停職3か月の懲戒処分にしました。",
        ),
        ("地下水のくみ上げで、地盤が沈下しています。", None),
        ("避難所の対応に非難の声が上がっています。", None),
        ("知事は辞任の意向を示し、4月以降に新体制へ移行します。", None),
        ("寒気が流れ込むため、暖房中の換気に注意を喚起しています。", None),
        ("阿部さんと安倍さんと安部さんは、日進工業の社員です。", None),
        ("駅前の食堂で、焼き魚の定食が人気です。", None),
        (
            "積雪は30cmで、風速は25m、時速は40km/hです。",
            "積雪は30センチで、風速は25メートル、時速は40km/hです。",
        ),
    ],
)
def test_a_real_word_that_makes_no_sense_there_is_mended(engine, heard, meant):
    assert written(engine, heard) == (meant or heard)


def test_a_second_choice_is_taken_only_where_the_recogniser_was_unsure(engine):
    heard = "近くの家の壁に、大きな被害が出ました。住民はアカートの外に避難しました。"

    def after(*doubts):
        unit = Unit(0, 5, text=heard, recogniser="any", doubts=doubts)
        return only("unit", segment(engine, [unit]))[0].text

    assert "アパート" in after(doubt("はア", "カ", "パ", -0.3))
    assert after(doubt("な", "被", "非", -8)) == heard


def test_a_word_is_spelled_as_an_earlier_report_of_its_event_had_it(engine):
    report = [
        "山川市の森田市長は、きょう、来月の辞任を前に、交代の理由を明らかにしました。",
        "市長の交代は十二年ぶりで、後任を決める選挙は、来月行われる見通しです。",
    ]
    text = "山川市の森田市長が、きょう、後退の理由を明らかにしました。"
    again = Unit(0, 9, text=text, recogniser="any", doubts=(doubt("", "後", "交", -0.5),))

    def heard(threads):
        (unit, *_) = engine.segmenter(linker=Linker(threads)).feed_all([again])
        return unit.text

    threads = Threads(engine.vocabulary)
    assert heard(threads) == again.text
    first = engine.segmenter(linker=Linker(threads))
    assert only("story", first.feed_all(units_of(report)) + first.flush())
    assert heard(threads) == text.replace("後退", "交代")


@given(st.sampled_from(STORIES), st.randoms(use_true_random=False))
def test_faint_doubts_change_no_clean_story(engine, story, chance):
    units = []
    for unit in units_of(story):
        at = chance.randrange(2, len(unit.text))
        faint = doubt(unit.text[at - 2 : at], unit.text[at], chance.choice("官感観士市師"), -8)
        units.append(replace(unit, recogniser="any", doubts=(faint,)))
    assert [each.text for each in only("unit", segment(engine, units))] == list(story)


def test_a_listed_word_leaves_alone_a_homophone_that_is_in_its_place(tmp_path):
    (tmp_path / "w.csv").write_text("word,reading\n非難,ひなん\n", encoding="utf-8")
    engine = Engine(Settings(words=tmp_path / "w.csv"))
    assert written(engine, "直ちに高台へ避難してください。") == "直ちに高台へ避難してください。"


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("将棋の藤井壮太名人が防衛しました。", "将棋の藤井聡太名人が防衛しました。"),
        ("卓球の張元智一選手が勝ちました。", "卓球の張本智和選手が勝ちました。"),
        ("九州で戦場降水帯が発生しました。", "九州で線状降水帯が発生しました。"),
        ("高知県の四万等川が増水しています。", "高知県の四万十川が増水しています。"),
        ("近所に住む藤井壮太さんが通報しました。", None),  # a namesake
        ("警察は、野球部のコーチ、大谷昌平容疑者を暴行の疑いで逮捕しました。", None),
        ("テニスの練習中に倒れた大阪直美さん82歳が死亡しました。", None),
        ("将棋の大会で、小学生の藤井颯太くんが優勝しました。", None),
        ("金利の上昇について、町工場を営む上田和夫さんが話しました。", None),
        ("俳優の小栗俊さんが会見しました。", "俳優の小栗旬さんが会見しました。"),
        ("ロシアの火山が噴火しました。", None),
        ("東日本大震災の被災地では、震災以降、人口が減っています。", None),
        ("銀行の口座をめぐり、戸山容疑者が逮捕されました。", None),
    ],
)
def test_a_well_known_name_is_spelled_as_everyone_knows_it(engine, heard, meant):
    assert written(engine, heard) == (meant or heard)


def test_the_users_word_outranks_a_well_known_name(tmp_path):
    (tmp_path / "w.csv").write_text("word,reading\n藤井壮太,ふじいそうた\n", encoding="utf-8")
    engine = Engine(Settings(words=tmp_path / "w.csv"))
    for heard in ("藤井壮太", "藤井聡太"):
        assert "藤井壮太" in written(engine, f"将棋の大会で、{heard}さんが優勝しました。")


def test_no_well_known_name_is_taken_for_another_or_cut_up(engine):
    table = files("radioseg_stream").joinpath("data/names.tsv").read_text("utf-8")
    for row in random.Random(0).sample(table.splitlines(), 300):
        _, name, subjects = row.split("\t")
        said = f"{subjects.split()[0]}の話題で、{name}についてお伝えします。"
        assert name in written(engine, said)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("捜査市で火事がありました。", "匝瑳市で火事がありました。"),
        ("いじみの地区で火事がありました。", "五十公野地区で火事がありました。"),
        ("イジミ野地区で火事がありました。", "五十公野地区で火事がありました。"),
        ("見たらいさんが話しました。", "御手洗さんが話しました。"),
        ("高梨さんが話しました。", "小鳥遊さんが話しました。"),
        ("警察が捜査しています。", None),
        ("高梨沙羅選手が優勝しました。", None),
    ],
)
def test_a_listed_name_replaces_other_words_only_where_a_name_stands(tmp_path, heard, meant):
    words = "word,reading\n匝瑳,そうさ\n五十公野,いじみの\n御手洗,みたらい\n小鳥遊,たかなし\n"
    (tmp_path / "w.csv").write_text(words, encoding="utf-8")
    assert written(Engine(Settings(words=tmp_path / "w.csv")), heard) == (meant or heard)
