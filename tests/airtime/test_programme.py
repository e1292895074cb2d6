"""Programmes that are built unlike a bulletin."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.units import UNCLEAR, Loss
from tests.support import BANK, BASEBALL, FIRE, QUAKE, SUMMIT, only, segment, units_of

DIGEST = [
    "ノルウェーの沖合で旅客船が座礁し、乗客300人が救助されました。悪天候が原因とみられています。",
    "また、ウルグアイの議会は、水道を公営に戻す法案を可決しました。料金への影響が注目されます。",
    "国内の大手文具メーカーが、インドに新しい工場を建てると発表しました。海外での成長を目指すねらいです。",
    "さらに、青森県の漁港で倉庫が全焼する火事がありました。漁への影響が心配されています。",
    "そして、卓球の国際大会で、日本の15歳が初優勝しました。今後の活躍が期待されます。",
]
EXPLAINER = [
    "国内最大手の製菓会社が、主力の板チョコレートを2割値上げすると発表しました。",
    "どうして、こんなに上がるのでしょうか。",
    "少し背景を整理しましょう。",
    "原料のカカオは、7割が西アフリカで作られています。",
    "そこで、長雨と木の病気が重なってしまったんです。",
    "もう1つの理由が円安です。",
    "カカオの木は、植えてから実がなるまで5年かかります。",
    "つまり、高値はしばらく続きそうだ、というわけです。",
]


def texts(engine, *parts):
    return [story.text for story in only("story", segment(engine, units_of(*parts)))]


def test_brief_items_that_nobody_announces_are_told_apart(engine):
    items = [[sentence + "。" for sentence in item.split("。")[:-1]] for item in DIGEST]
    assert texts(engine, *items) == DIGEST


def test_an_item_explained_at_length_stays_whole(engine):
    assert texts(engine, EXPLAINER, BASEBALL) == ["".join(EXPLAINER), "".join(BASEBALL)]


def test_a_soundbite_belongs_to_its_report_even_if_it_gives_thanks(engine):
    voice = ["本当にうれしいです。", "応援、ありがとうございました。"]
    report = [*BASEBALL[:2], *voice, *BASEBALL[2:]]
    stories = only("story", segment(engine, units_of(FIRE, report)))
    assert [(s.topic, s.text) for s in stories] == [
        ("ACC", "".join(FIRE)),
        ("SPR", "".join(report)),
    ]


def test_a_recap_makes_no_stories(engine):
    recap = [
        "最後に、今日のポイントをおさらいしましょう。",
        "1つ目、日本銀行が金利を引き上げました。",
        "2つ目、大阪市の住宅で火事がありました。",
    ]
    assert texts(engine, BANK, FIRE, recap) == ["".join(BANK), "".join(FIRE)]


def test_a_recap_in_one_long_sentence_makes_no_story(engine):
    recap = [
        "それでは、今日のまとめです。",
        "日本銀行が政策金利の引き上げを決め、大阪市の住宅では火事があって、警察と消防が原因を調べています。",
    ]
    assert texts(engine, BANK, FIRE, recap) == ["".join(BANK), "".join(FIRE)]


def test_news_that_follows_a_recap_is_not_taken_for_part_of_it(engine):
    assert texts(engine, BANK, ["それでは、今日のまとめです。"], SUMMIT)[1] == "".join(SUMMIT)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (
            "今回取り上げるのは、日銀の金融政策と、大阪の火事の2つです。",
            "ということで、今回は金利の引き上げ、そして住宅の火事の2本でした。",
        ),
        (
            "お金と暮らしのいまがわかる、ゆうがたジャーナル。",
            "この放送は、特定の金融商品をおすすめするものではありません。",
        ),
    ],
)
def test_what_a_programme_says_of_itself_makes_no_story(engine, opening, closing):
    parts = (["こんにちは。", opening], BANK, FIRE, [closing, "どうぞ、よい午後を。"])
    assert texts(engine, *parts) == ["".join(BANK), "".join(FIRE)]


def test_a_misheard_sign_off_makes_no_story(engine):
    closing = ["正午のニュースはたかはだご伝えしました。", "時刻は12時5分になります。"]
    assert texts(engine, BANK, FIRE, closing) == ["".join(BANK), "".join(FIRE)]


def test_an_announcement_may_trail_off(engine):
    parts = (BANK, ["続いては、海外の話題を。"], SUMMIT)
    assert texts(engine, *parts) == ["".join(BANK), "".join(SUMMIT)]


@pytest.mark.parametrize("spoken", [False, True])
def test_the_points_of_a_story_are_not_items_but_the_next_item_is(engine, spoken):
    story = [
        EXPLAINER[0],
        "値上げの理由は、2つあります。",
        "1つ目は、カカオの不作です。",
        EXPLAINER[3],
        "2つ目は、円安です。",
        EXPLAINER[-1],
    ]
    units = units_of(story, ["3つ目は、スポーツの話題です。"], BASEBALL, spoken=spoken)
    first, second = only("story", segment(engine, units))
    assert (first.start, first.end, second.start) == (0, units[5].end, units[7].start)


def test_a_heading_opens_its_story_and_heads_it(engine):
    heading = ["トピック2、フランスで首脳会議、安全保障を協議。"]
    _, story = only("story", segment(engine, units_of(BANK, heading, SUMMIT)))
    assert story.text == "".join(heading + SUMMIT)
    assert story.headline == "フランスで首脳会議、安全保障を協議"


def test_news_told_in_a_chatty_way_is_still_news(engine):
    chat = [
        "瀬戸内海のカキが大量に死んでしまって、今年は値段が倍になっているんですね。",
        "夏に海の水が温かすぎたのが原因だそうです。",
    ]
    assert texts(engine, BASEBALL, chat) == ["".join(BASEBALL), "".join(chat)]


@given(st.floats(0.1, 5), st.floats(1, 20), st.floats(0.1, 5))
def test_a_short_unclear_soundbite_belongs_to_the_story_beside_it(engine, before, length, after):
    first = units_of(BANK)
    bite = Loss(first[-1].end + before, first[-1].end + before + length, UNCLEAR)
    second = units_of(FIRE, start=bite.end + after)
    events = segment(engine, [*first, bite, *second])
    one, two = only("story", events)
    assert [boundary.time for boundary in only("boundary", events)] == [one.start, two.start]
    assert one.end <= two.start
    ends, opens = one.end > first[-1].end + 0.01, two.start < second[0].start - 0.01
    if length > 12.1 or min(before, after) > 2.1:
        assert not ends and not opens
    elif length < 11.9 and before < min(after, 1.9):
        assert one.end == pytest.approx(bite.end, abs=0.001)
    elif length < 11.9 and after < min(before / 3, 1.9):
        assert two.start == pytest.approx(bite.start, abs=0.001)


def test_an_essay_is_no_news_flash(engine):
    essay = [
        "近ごろ、地方の鉄道は廃止すべきだという主張をよく見かけます。",
        "はたしてそうでしょうか。",
        "私は、残す道を探るべきだと思います。",
    ]
    assert texts(engine, essay) == []


def test_the_announcer_may_say_that_a_story_follows(engine):
    units = units_of(QUAKE, ["次のニュースです。"], SUMMIT)
    _, summit = only("story", segment(engine, units))
    assert summit.start == units[4].start and summit.headline.startswith("フランス")


@pytest.mark.parametrize(
    "announcement", ["続いては、海外の話題です。", "三つ目は、ヨーロッパの安全保障についてです。"]
)
def test_the_frame_of_a_programme_belongs_to_no_story(engine, announcement):
    opening = ["みなさん、おはようございます。", "三月四日、火曜日の朝のニュースをお届けします。"]
    closing = [
        "今日もお聞きいただき、ありがとうございました。",
        "それでは、また明日お会いしましょう。",
    ]
    stories = only(
        "story", segment(engine, units_of(opening, BANK, [announcement], SUMMIT, closing))
    )
    assert [story.text for story in stories] == ["".join(BANK), "".join(SUMMIT)]
    assert not {"話題", "三月", "ニュース"} & {word for story in stories for word in story.keywords}


@pytest.mark.parametrize(
    "advert",
    [
        "毎日の疲れに、ぐっすり枕はいかがですか。|今なら送料無料、もう一つおまけでお付けします。|ご注文は、今すぐフリーダイヤルへお電話ください。",
        "地球にやさしいエネルギーを、次の世代へ。|再生可能エネルギーで、持続可能な社会を実現します。|東西エナジーグループ。",
        "夜が明ける前に、君に伝えたい。|この街の灯りが、滲んで見えるよ。|走り出せ、どこまでも。",
        "暮らしを支える、確かな技術、|百年の信頼、|海を越えて広がる、|北斗マテリアル、",
        "冬の窓辺で、ひとり待っている、|白い息が消えてゆく、|さよならは言わないで、",
    ],
)
def test_an_advert_or_a_song_ends_a_story_and_leaks_into_none(engine, advert):
    stories = only("story", segment(engine, units_of(QUAKE, advert.split("|"), BASEBALL)))
    assert [story.text for story in stories] == ["".join(QUAKE), "".join(BASEBALL)]


def test_the_style_of_punctuation_changes_nothing(engine):
    def verdicts(marks):
        lines = [line.translate(str.maketrans("、。", marks)) for line in (*BANK, *EXPLAINER)]
        events = segment(engine, units_of(["日銀が利上げを決定" + marks[1]], lines))
        return [e.scores for e in only("unit", events)], [e.time for e in only("boundary", events)]

    assert verdicts("，．") == verdicts("、。")


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(
    "report",
    [
        "大阪地方裁判所は、放火の罪に問われた男に、懲役10年の判決を言い渡しました。",
        "南海トラフの巨大地震に備えて、高知県は、新しい避難計画をまとめました。",
    ],
)
def test_no_word_is_taken_for_talk_by_its_sound(engine, report, spoken):
    assert len(only("story", segment(engine, units_of([report], spoken=spoken)))) == 1


def test_a_flash_is_not_taken_for_an_entry_in_the_line_up(engine):
    flash = ["先ほど、三重県の沿岸に津波警報が発表されました。", "すぐに高台へ逃げてください。"]
    assert texts(engine, ["この時間の主なニュースです。"], flash) == ["".join(flash)]


@pytest.mark.parametrize(
    ("report", "topic"),
    [
        ("スペインのマドリードで、宝石店に男が押し入り、警察は、強盗の疑いで逮捕しました。", "INT"),
        ("福岡市で、宝石店に男が押し入り、警察は、強盗の疑いで逮捕しました。", "ACC"),
        ("フィリピンの東の海上で、台風9号が発生し、北へ進んでいます。", "WEA"),
        ("ポルトガルで議会選挙の投票が行われ、野党が議席の過半数を獲得しました。", "INT"),
    ],
)
def test_where_it_happened_decides_the_topic(engine, report, topic):
    assert [story.topic for story in only("story", segment(engine, units_of([report])))] == [topic]


def test_brief_reports_of_different_disasters_are_seldom_run_together(engine):
    """Neither the encoder nor the decoder has learnt from these."""
    table = (Path(__file__).parents[2] / "training/titles/disasters.txt").read_text("utf-8")
    texts = [line.partition("\t")[2] for line in table.splitlines()]
    reports = [
        SENTENCE.findall(text)
        for text in texts
        if re.search("地震|津波|台風|雨|雪|噴火|避難|停電", text[:90])
    ]
    chance, found = random.Random(0), 0
    for _ in range(30):
        briefs = [each[: chance.choice((1, 2))] for each in chance.sample(reports, 4)]
        said = [story.text for story in only("story", segment(engine, units_of(*briefs)))]
        found += sum(any(text.startswith(each[0]) for text in said) for each in briefs[1:])
    assert found >= 0.9 * 90
