from collections import Counter
from dataclasses import replace

import pytest

from radioseg_stream import Engine, Settings
from radioseg_stream.alerts.watch import Watch
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.japanese.reading import Kind, read
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
from tests.support import BANK, FIRE, OPENING, QUAKE, ROOT, only, segment, units_of


@pytest.fixture(scope="module")
def watching():
    return Engine(Settings(watch=("火事", "京都", "地震", "ゾルバニア", "明日")))


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("住宅で火事がありました。", ["火事"]),
        ("山火事と巨大地震に備えます。", ["火事", "地震"]),
        ("ゾルバニアの大統領が京都を訪れました。", ["京都", "ゾルバニア"]),
        ("東京都がカジノの計画を発表しました。", []),
        ("開催するかじっくり検討します。", []),
    ],
)
def test_words_are_found_by_sound_and_only_whole(watching, sentence, words, spoken):
    events = segment(watching, units_of([sentence], spoken=spoken))
    assert [alert.word for alert in only("alert", events)] == words
    assert [event.type for event in events[: 1 + len(words)]] == ["unit"] + ["alert"] * len(words)


def alerts(query, *stories, heard=False, **settings):
    units = [replace(u, recogniser="any" if heard else None) for u in units_of(*stories)]
    return only("alert", segment(Engine(Settings(watch=(query,), **settings)), units))


def test_a_homophone_counts_only_in_recognised_speech_and_is_said_to_be_one():
    story = ["男性は頭部にけがをしました。"]
    assert [alert.match for alert in alerts("東武", story, heard=True)] == ["sound"]
    assert alerts("東武", story) == alerts('"東武"', story, heard=True) == []


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("地震 津波", 2),
        ("地震 AND 金利", 0),
        ("津波,物価", 2),
        ("地震 NOT 津波", 1),
        ("(台風 OR 震源) 宮城", 1),
    ],
)
def test_a_query_is_about_one_story(query, count):
    assert len(alerts(query, QUAKE, BANK)) == count


def test_an_alias_counts(tmp_path):
    (tmp_path / "w.csv").write_text("word,same_as\n日銀,日本銀行\n", encoding="utf-8")
    assert len(alerts("日銀", BANK, words=tmp_path / "w.csv")) == 1


def ruled(*airings, stations=(), only_news=True, query="地震"):
    """The alerts of a rule in the last of some (station, stories)."""
    engine = Engine(Settings())
    watch = Watch(parse_query(query, engine.vocabulary.reader), "desk", stations, (), only_news)
    engine.watch.replace([watch])
    threads = Threads(engine.vocabulary)
    for number, (station, *stories) in enumerate(airings):
        segmenter = engine.segmenter(str(number), station, Linker(threads, station=station))
        events = segmenter.feed_all(units_of(*stories)) + segmenter.flush()
    return [alert.text for alert in only("alert", events)]


def test_a_rule_for_news_has_every_change_and_nothing_of_the_next_story():
    changed = [QUAKE[0].replace("五弱", "六強"), QUAKE[1], "沿岸には近づかないでください。"]
    assert ruled(("a", QUAKE), ("a", changed, BANK)) == [changed[0], changed[2]]
    assert ruled(("a", QUAKE), ("a", [OPENING[0]], FIRE, QUAKE, BANK)) == []


def test_a_repeat_is_news_to_a_rule_that_did_not_hear_the_first_report():
    assert ruled(("a", QUAKE), ("b", QUAKE)) == []
    assert ruled(("a", QUAKE), ("b", QUAKE), stations=("b",)) == [QUAKE[0]]
    assert ruled(("a", QUAKE), ("b", QUAKE), ("b", QUAKE), stations=("b",)) == []


def test_a_story_that_runs_on_fires_again():
    lines = (ROOT / "tests/airtime/long_story.txt").read_text(encoding="utf-8").split()
    word = Counter(w.spelling for w in read("".join(lines)) if w.kind >= Kind.NOUN).most_common(1)
    assert len(ruled(("a", lines[:8]), only_news=False, query=word[0][0])) == 1
    assert 1 < len(ruled(("a", lines), only_news=False, query=word[0][0])) < 4


def test_an_update_is_told_even_if_it_drops_the_word():
    lifted = QUAKE[1].replace("この地震による津波のおそれはありません", "注意報は解除されました")
    assert ruled(("a", QUAKE), ("a", [QUAKE[0], lifted]), query="津波") == [lifted]


def test_a_word_may_be_cut_between_two_units():
    (alert,) = alerts("津波警報", ["宮城県に津波", "警報が出ました。"])
    assert alert.text == "警報が出ました。" and alerts("津波警報", ["津波。", "警報。"]) == []


def test_in_talk_an_earlier_word_rules_nothing_out():
    talk = ["無料の券をもらったんだよね。", "それでさ、あの店のクッキーに虫が入ってたのよ。"]
    assert len(alerts("クッキー NOT 無料", talk)) == 1
