import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.stories.headline import LENGTH, headline_of
from tests.support import BANK, FIRE, STORIES, only, segment, units_of

SENTENCES = [line for story in STORIES for line in story]


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=9))
def test_a_headline_is_short_and_made_of_what_was_said(sentences):
    sentence = "、".join(each.rstrip("。") for each in sentences)
    made, said = headline_of([sentence]), iter(sentence)
    assert 4 <= len(made) <= LENGTH and "…" not in made
    assert all(letter in said for letter in made)


@pytest.mark.parametrize(
    ("said", "kept", "mangled"),
    [
        (
            "プロ野球の日本シリーズは昨夜第7戦が行われ阪神がソフトバンクに逆転で勝って日本一になりました。",
            "日本一になりました",
            "は、行われ",
        ),
        (
            "けさ、長野県上田市の温泉街にある旅館で旅館を経営する68歳の男性がクマに襲われて大けがをしました。",
            "男性がクマに襲われて大けがをしました",
            "旅館で旅館",
        ),
        (
            "県は、去年の豪雨で流された橋の架け替え工事を進め、全長が128.5メートルとなる新しい橋を来月開通させます。",
            "橋を来月開通させます",
            "、5メートル",
        ),
        (
            "東北地方の港町で水産加工業を営む複数の会社が、原料の産地を長年にわたって偽っていたことが関係者への取材で分かりました。",
            "会社が、原料の産地を長年にわたって偽っていた",
            "取材",
        ),
    ],
)
def test_a_long_lead_loses_whole_phrases(said, kept, mangled):
    made = headline_of([said])
    assert kept in made and mangled not in made


def test_a_story_that_opens_with_a_teaser_is_headed_by_its_lead(engine):
    teaser = ["続いては、事件の話題です。", "ほんの一瞬の出来事だったと言います。"]
    *_, story = only("story", segment(engine, units_of(BANK, teaser, FIRE)))
    assert story.text.startswith(teaser[1]) and "火事" in story.headline


def test_a_long_list_of_days_gets_a_headline():
    days = "".join(f"{day}日" for day in range(1, 32)) * 2
    assert headline_of([f"市は、{days}便の運航を取りやめると発表しました。"]).endswith("発表")
