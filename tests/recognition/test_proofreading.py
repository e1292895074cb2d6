import json
import math
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radioseg_stream import Engine, RadiosegError, Settings, Transcript
from radioseg_stream.daemon.config import read_config
from radioseg_stream.recognition.proofreading import cache
from radioseg_stream.recognition.whisper.cache import BEST
from radioseg_stream.units import Doubt, Origin, Unit
from tests.support import FAST, STORIES, events_of, free_port, only, refusal, segment


class Deaf:
    def transcribe(self, clips):
        return [[Transcript(None, 0, 1, 0)] for _ in clips]


@pytest.fixture(scope="module")
def careful():
    engine = Engine(Settings(proofreader=cache.USUAL), Deaf())
    engine.recogniser()
    return engine


@pytest.fixture(scope="module")
def model(careful):
    return cache.load_proofreader(cache.USUAL)


def written(engine, text, *doubts):
    """A doubt is what came before a token, the token, a second choice and its log odds."""
    doubts = tuple(Doubt(a.encode(), b.encode(), (c.encode(),), [d]) for a, b, c, d in doubts)
    unit = Unit(0, 5, text=text, recogniser="any", origins=(Origin(),), doubts=doubts)
    return only("unit", segment(engine, [unit]))[0].text


@pytest.mark.parametrize(
    ("left", "meant", "other", "right"),
    [
        ("大雪のため、高速道路で通行", "規制", "帰省", "が続いています。"),
        ("お盆をふるさとで過ごす人の", "帰省", "規制", "ラッシュが始まりました。"),
        ("新しい薬の", "効果", "硬貨", "を調べる試験が始まります。"),
    ],
)
def test_the_word_that_makes_sense_is_the_likelier(model, left, meant, other, right):
    ours, theirs = model(left, meant, other, right)
    assert ours > theirs + 2
    assert model(left, other, meant, right) == pytest.approx((theirs, ours))


@settings(max_examples=15)
@given(
    st.text(max_size=300), st.text("漢字カナ𠮷鼈", min_size=2, max_size=10), st.text(max_size=300)
)
def test_any_surroundings_give_a_chance(model, left, word, right):
    assert all(-math.inf < each <= 0 for each in model(left, word, "言葉", right))


@pytest.mark.parametrize(
    ("heard", "meant", "doubt"),
    [
        ("新しい薬の硬貨を調べる試験が始まります。", "効果", ("薬の", "硬", "効", -2.5)),
        ("大学は、来年度から入学試験の精度を改めます。", "制度", ("験の", "精", "制", -2.5)),
        ("市は、古くなった橋の回収工事を始めました。", "改修", ("橋の", "回", "改", -2.5)),
    ],
)
def test_a_doubted_word_gives_way_to_one_that_fits_its_sentence(careful, heard, meant, doubt):
    assert meant in written(careful, heard, doubt)


@pytest.mark.parametrize(
    ("heard", "doubt"),
    [
        ("財布から、五百円の硬貨を取り出しました。", ("円の", "硬", "効", -1.5)),
        ("天気予報の精度が、年々高くなっています。", ("報の", "精", "制", -1.5)),
        ("与野党の幹部が、国会内で会談しました。", ("与", "野", "", -0.5)),
        ("阿部さんと安倍さんと安部さんは、日進工業の社員です。", ("は、", "日", "月", -6)),
    ],
)
def test_a_doubted_word_that_is_right_stays(careful, heard, doubt):
    assert written(careful, heard, doubt) == heard


def test_clean_stories_stay_as_they_are(careful):
    sentences = [sentence for story in STORIES for sentence in story]
    assert [written(careful, each) for each in sentences] == sentences


def test_only_the_best_recogniser_has_one_by_default(model):
    assert cache.proofreader_for(None, BEST) is not None
    assert cache.proofreader_for(None, FAST) is cache.proofreader_for("none", BEST) is None


def test_the_default_carries_on_without_one_but_a_named_one_must_be_had(monkeypatch, capsys):
    monkeypatch.setattr(cache, "USUAL", "no such model")
    assert cache.proofreader_for(None, BEST) is None
    assert capsys.readouterr().err.count("carrying on with no proofreader") == 1
    with pytest.raises(RadiosegError, match=r"no such model.*--proofreader"):
        cache.proofreader_for(cache.USUAL, BEST)


def test_a_folder_of_another_model_is_refused_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOSEG_CACHE", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_size": 768}))
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(RadiosegError, match="not XLM-RoBERTa base"):
        cache.load_proofreader(str(tmp_path))
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]


def test_the_hub_is_needed_only_the_first_time(recording, fast_engine, model, tmp_path):
    closed = f"http://127.0.0.1:{free_port()}"
    offline = os.environ | {"HF_ENDPOINT": closed, "HF_HOME": str(tmp_path)}
    command = ("replay", recording, "--recogniser", FAST, "--proofreader")
    assert only("story", events_of(*command, cache.USUAL, env=offline))
    assert "cannot download" in refusal(*command, "some/other", env=offline)


def test_a_folder_is_found_beside_the_configuration(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "a.toml").write_text('proofreader = "mine"\n')
    assert read_config(tmp_path / "a.toml")["proofreader"] == str(tmp_path / "mine")


@pytest.mark.parametrize(
    "said",
    [
        "大雨で川の水位が上がり、市は今後の推移を見守っています。",
        "劇団の公演が中止になりました。会場は駅前の公園でした。",
        "市立の小学校は休校となりました。私立の小学校は授業を行います。",
    ],
)
def test_a_homophone_nearby_is_not_copied_over_a_sure_word(careful, said):
    assert written(careful, said) == said
