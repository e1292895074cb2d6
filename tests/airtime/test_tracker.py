import random
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import Engine, Settings
from radioseg_stream.airtime.pauses import PauseGauge
from radioseg_stream.japanese.morae import CONSONANTS, VOWELS
from radioseg_stream.stories import headline
from radioseg_stream.units import Loss, Silence, Tick, Unit
from tests.support import (
    BANK,
    BASEBALL,
    FIRE,
    OPENING,
    QUAKE,
    SIGN_OFF,
    STORIES,
    TOPICS,
    only,
    segment,
    units_of,
)

LONG_STORY = (Path(__file__).parent / "long_story.txt").read_text(encoding="utf-8").splitlines()
SMALL_TALK = [
    "いやあ、それにしても、このごろ朝がつらいんですよね。",
    "わたしなんか、目覚ましを三つも並べているんですけど、起きられないんです。",
    "うちの猫はえらいですよ、毎朝ちゃんと起こしに来てくれますから。",
    "おなかがすいているだけじゃないですか。",
]


def topics(events):
    return [story.topic for story in only("story", events)]


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(("pace", "pause"), [(6.5, 0.8), (9, 0), (4.5, 2)])
def test_a_bulletin_is_cut_at_its_stories_whatever_the_pace(engine, spoken, pace, pause):
    units = units_of(OPENING, *STORIES, SIGN_OFF, spoken=spoken, pace=pace, pause=pause)
    events = segment(engine, units)
    assert topics(events) == TOPICS  # with two neighbours on sport
    starts = [unit.start for unit in units[1:-1:3]]
    assert [story.start for story in only("story", events)] == starts
    assert [boundary.time for boundary in only("boundary", events)] == starts
    assert only("story", events)[-1].end == units[-2].end
    assert only("unit", events)[0].topic is only("unit", events)[-1].topic is None


@pytest.mark.parametrize(
    "flash",
    [
        ["大津波警報が発表されました。"],
        ["東海道新幹線は、大雨の影響で運転を見合わせています。"],
        ["台風10号は、今夜にも九州に上陸する見込みです。"],
        ["緊急地震速報です。", "強い揺れに警戒してください。"],
        ["大津波警報が出ました。", "今すぐ高い所へ逃げてください。"],
        ["大雨特別警報です。", "命を守る行動を取ってください。"],
    ],
)
def test_a_news_flash_out_of_silence_is_a_story(engine, flash):
    assert len(only("story", segment(engine, units_of(flash)))) == 1


def test_a_story_of_one_sentence(engine):
    assert topics(segment(engine, units_of(BANK, FIRE[:1], BASEBALL))) == ["ECO", "ACC", "SPR"]


@pytest.mark.parametrize("spoken", [False, True])
def test_a_five_minute_story_stays_whole(engine, spoken):
    events = segment(engine, units_of(QUAKE, LONG_STORY, BASEBALL, spoken=spoken, pace=3.9))
    assert topics(events) == ["WEA", "ECO", "SPR"]
    assert only("story", events)[1].end - only("story", events)[1].start > 300


def test_headlines_and_keywords_are_spelled_even_from_phonemes(engine):
    _, fire = only("story", segment(engine, units_of(BANK, FIRE, spoken=True)))
    assert "大阪市の住宅で火事があり" in fire.headline and len(fire.headline) <= headline.LENGTH
    assert {"放火", "住宅"} <= set(fire.keywords)


def test_a_unit_shows_the_words_behind_its_topic(engine):
    unit = segment(engine, units_of(QUAKE))[0]
    assert unit.topic == max(unit.scores, key=unit.scores.get) == "WEA"
    assert "震度" in unit.words


def test_small_talk_and_noise_have_no_topic_and_make_no_story(engine):
    draw = random.Random(0).choice
    noise = tuple(p for _ in range(60) for p in (draw(CONSONANTS), draw(VOWELS)))
    for units in (units_of(SMALL_TALK), units_of(SMALL_TALK, spoken=True), [Unit(0, 8, noise)]):
        *heard, last = segment(engine, units)
        assert {(event.type, event.topic) for event in heard} == {("unit", None)}
        assert last.type == "segment" and (last.kind == "talk" or len(units) == 1)


def test_silence_closes_the_story_without_more_speech(engine):
    segmenter, units = engine.segmenter(), units_of(QUAKE)
    assert not only("story", segmenter.feed_all([*units, Tick(units[-1].end + 14)]))
    (story,) = segmenter.feed_all([Tick(units[-1].end + 15.1)])
    assert (story.topic, story.end) == ("WEA", units[-1].end)
    assert segmenter.flush() == []


def test_a_short_loss_does_not_split_a_story(engine):
    first, rest = units_of(FIRE[:1]), units_of(FIRE[1:], start=14)
    events = segment(engine, [*first, Loss(first[0].end, 13, "test"), *rest])
    assert topics(events) == ["ACC"] and len(only("gap", events)) == 1


def test_patience_trades_delay_for_confidence():
    def boundaries(patience):
        clauses = [clause for story in STORIES for line in story for clause in line.split("、")]
        events = segment(Engine(Settings(patience=patience)), units_of(clauses, spoken=True))
        found = only("boundary", events)[1:]
        return sum(b.decided_at - b.time for b in found), min(b.confidence for b in found)

    eager, patient = boundaries(0), boundaries(40)
    assert eager[0] < patient[0] and eager[1] < patient[1]


def test_pauses_count_only_when_they_follow_the_sentences():
    def verdict(inside, after, last):
        gauge = PauseGauge()
        for _ in range(5):
            gauge.feed(inside, False)
            gauge.feed(after, True)
        return gauge.feed(last, True)[0]

    assert verdict(0.6, 1.2, 3) > 0.5 > verdict(1.5, 3.2, 3)
    assert verdict(0.8, 0.8, 0.8) == verdict(2, 1, 3) == 0


def test_the_papers_method_splits_wherever_the_topic_changes():
    events = segment(
        Engine(Settings(method="paper")), units_of(BANK[2:] * 2, BASEBALL, spoken=True)
    )
    assert [unit.topic for unit in only("unit", events)] == ["ECO"] * 2 + ["SPR"] * 3
    assert [(b.from_topic, b.to_topic) for b in only("boundary", events)] == [
        (None, "ECO"),
        ("ECO", "SPR"),
    ]


SENTENCES = [*(line for story in STORIES for line in story), *OPENING, *SMALL_TALK, "また、", "…"]


@given(
    st.lists(
        st.tuples(st.sampled_from(SENTENCES), st.floats(0, 20), st.floats(0.1, 24)), max_size=30
    )
)
def test_the_promises_to_subscribers_hold_for_any_stream(engine, said):
    units, time = [], 0.0
    for text, pause, length in said:
        units.append(
            Unit(round(time + pause, 2), time := round(time + pause + length, 2), text=text)
        )
    events = segment(engine, units)
    pieces = [event for event in events if event.type in ("story", "segment")]
    for unit in only("unit", events):
        assert sum(piece.start <= unit.start < piece.end for piece in pieces) == 1
    assert all(one.end <= other.start for one, other in pairwise(pieces))
    assert len({piece.id for piece in pieces}) == len(pieces)
    marks = [event for event in events if event.type in ("boundary", "story")]
    assert [event.type for event in marks] == ["boundary", "story"] * (len(marks) // 2)
    last_end = 0
    for boundary, story in zip(marks[::2], marks[1::2], strict=True):
        assert last_end <= boundary.time == story.start < story.end
        assert 0 <= boundary.decided_at - boundary.time <= 45.001
        assert 0 < boundary.confidence <= 1
        last_end = story.end


@pytest.mark.parametrize("method", ["default", "paper"])
def test_events_do_not_depend_on_how_many_items_come_at_once(method):
    engine, generator = Engine(Settings(method=method, watch=("地震",))), random.Random(1)
    items, time = [], 0.0
    for count in range(300):
        start, time = time + 0.8, time + generator.uniform(1, 8)
        if count < 100:  # unbroken, for longer than the tracker takes at a time
            items.append(Unit(start, time, text=generator.choice(LONG_STORY)))
        elif generator.random() < 0.8:
            items.append(Unit(start, time, text=generator.choice(SENTENCES)))
        else:
            items.append(
                generator.choice([Tick(time), Loss(start, time, "x"), Silence(start, time)])
            )
    whole = segment(engine, items)
    kinds = {"unit", "boundary", "story", "alert", "gap", "dead_air"}
    assert {e.type for e in whole} == kinds | ({"segment"} if method == "default" else set())
    for size in (1, 7):
        segmenter = engine.segmenter()
        parts = [segmenter.feed_all(items[at : at + size]) for at in range(0, len(items), size)]
        assert [event for part in parts for event in part] + segmenter.flush() == whole


def test_a_boundary_whose_place_is_in_doubt_is_still_sent(engine):
    either = ["詳しいことは、まだ分かっていません。", "関係者は、対応に追われました。"]
    assert topics(segment(engine, units_of(BANK, either, FIRE[1:], LONG_STORY)))[:2] == [
        "ECO",
        "ACC",
    ]
