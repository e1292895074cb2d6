import csv
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from radioseg_stream import Engine, RadiosegError, Settings
from radioseg_stream.formats.corpora import Article, read_corpus
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.topics import model as model_file
from radioseg_stream.topics.model import DEFAULT_MODEL, load_model
from radioseg_stream.topics.training import train
from tests.support import BANK, BASEBALL, QUAKE, only, radioseg, refusal, segment, units_of

CORPUS = [
    ("防災", "強い地震があり、気象庁は津波に警戒するよう呼びかけた。"),
    ("防災", "台風による大雨で川が氾濫し、住民が避難した。"),
    ("お金", "銀行は金利を引き上げ、株価が下落した。"),
    ("お金", "企業の決算は円高のため赤字となり、市場では売りが広がった。"),
    ("sport", "野球の試合で投手が完封し、チームは優勝した。"),
    ("sport", "サッカーの代表選手が決勝でゴールを決めた。"),
]
ARTICLES = [Article(topic, "", text) for topic, text in CORPUS]


def test_six_sentences_are_enough_for_topics_of_ones_own(tmp_path):
    for number, (topic, text) in enumerate(CORPUS):
        (tmp_path / "corpus" / topic).mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / topic / f"{number}.txt").write_text(text, encoding="cp932")
    (tmp_path / "corpus" / "sport" / ".DS_Store").write_bytes(b"\0\1\xff")
    model = tmp_path / "own.model"
    radioseg("train", tmp_path / "corpus", "--out", model)
    events = segment(Engine(Settings(model=model)), units_of(QUAKE, BANK, BASEBALL, spoken=True))
    assert [story.topic for story in only("story", events)] == ["防災", "お金", "sport"]
    assert "already exists" in refusal("train", tmp_path / "corpus", "--out", model)
    assert "no topic X" in refusal(
        "train", tmp_path / "corpus", "--out", "x", "--topics", "sport,X"
    )


@pytest.mark.parametrize(
    ("encoding", "delimiter", "header"),
    [
        ("utf-8-sig", ",", ["topic", "text"]),
        ("cp932", ",", ["分類", "本文"]),
        ("utf-16", "\t", ["Topic", "Text"]),
        ("euc_jp", ";", [" topic ", "text"]),
    ],
)
def test_spreadsheets_are_corpora(tmp_path, encoding, delimiter, header):
    with (tmp_path / "corpus.csv").open("w", encoding=encoding, newline="") as file:
        rows = [
            ["ニュースの一覧"],
            [],
            header,
            *CORPUS,
            ["", ""],
            ["sport", '一行目\n"二行目", 続き'],
        ]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    last = Article("sport", "", '一行目\n"二行目", 続き')
    assert read_corpus(tmp_path / "corpus.csv") == [*ARTICLES, last]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"topic": "a", "text": "あ"}\n{"text": "い"}', "line 2: it has no topic"),
        ("topic,text\na,あ,い", "line 2: more cells"),
        ('topic,text\na,"あ\nb,い', "unexpected end of data"),
        ("a,b\n1,2", "no header row"),
    ],
)
def test_a_bad_corpus_is_refused_by_line(tmp_path, text, cause):
    (tmp_path / "corpus").write_text(text, encoding="utf-8")
    with pytest.raises(RadiosegError, match=cause):
        read_corpus(tmp_path / "corpus")


def test_the_papers_vectors_take_frequent_nouns_and_grow_from_unlabelled_text(engine):
    labelled = [Article("A", "", "地震。" * 6 + "噴火。" * 5), Article("B", "", "野球。" * 6)]
    extra = [Article(None, "", "マグニチュードと地震。" * 3 + "鉛筆。" * 900)]

    def vector(word, articles):
        model = train(articles, engine.vocabulary.model)
        return model.chi_square[model.language.readings.index(fold(reading_of(word)))].tolist()

    assert vector("地震", labelled) == [3, 0]  # (6 - 3)² / 3
    assert vector("噴火", labelled) == vector("マグニチュード", labelled) == [0, 0]
    assert vector("マグニチュード", labelled + extra) == [3, 0]


def test_training_from_scratch_round_trips_without_pickle(tmp_path):
    model = train(ARTICLES, None)
    model.save(tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    assert (loaded.topics, loaded.language.readings) == (model.topics, model.language.readings)
    assert np.array_equal(loaded.weights, model.weights)
    assert all(array.dtype != object for array in np.load(tmp_path / "m").values())


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_model_of_format_1_still_opens_whole(method):
    """The file was trained from scratch on CORPUS, with one user's word. Never write it again."""
    engine = Engine(Settings(model=Path(__file__).with_name("model-v1.model"), method=method))
    assert [word.spelling for word in engine.vocabulary.model.user_words] == ["月見里蓮斗"]
    units = units_of([text for _, text in CORPUS], spoken=True)
    for (topic, text), unit in zip(CORPUS, units, strict=True):
        (event,) = only("unit", segment(engine, [unit]))
        assert event.topic == topic
        spelled = engine.vocabulary.speller.spell(reading_of(text), topic)
        assert spelled == text.replace("、", "").replace("。", "")


def test_the_shipped_model_is_small_and_has_eight_topics():
    assert DEFAULT_MODEL.stat().st_size < 10e6
    assert load_model().topics == ["ACC", "ECO", "INT", "POL", "SCI", "SOC", "SPR", "WEA"]


def test_damaged_and_future_models_are_refused(tmp_path, monkeypatch):
    whole, path = DEFAULT_MODEL.read_bytes(), tmp_path / "m"
    for data in (
        b"",
        json.dumps({}).encode(),
        whole[:99999],
        whole[:9000] + bytes(99) + whole[9099:],
    ):
        path.write_bytes(data)
        with pytest.raises(RadiosegError, match="damaged"):
            load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("other", "x")
    with pytest.raises(RadiosegError, match="not a radioseg model"):
        load_model(path)
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(RadiosegError, match="newer"):
        load_model()


def test_users_words_and_aliases(tmp_path):
    words = tmp_path / "words.csv"
    words.write_text(
        "word,reading,topic,same_as\n月見里蓮斗,やまなしれんと,POL,\n花旗国,かきこく,,アメリカ\n",
        encoding="utf-8",
    )
    engine = Engine(Settings(words=words))

    def heard(sentence, spoken):
        return segment(engine, units_of([sentence], spoken=spoken))

    sentence = "やまなしれんと氏が、きょう都内で会見しました。"
    events = segment(engine, units_of(QUAKE, ["次のニュースです。", sentence], spoken=True))
    unit, story = only("unit", events)[-1], only("story", events)[-1]
    assert unit.topic == "POL" and "月見里蓮斗" in unit.words and "月見里蓮斗" in story.headline
    assert heard("月見里蓮斗氏", spoken=False)[0].phonemes.startswith("y a m a n a sh i r e N")
    alias, meant = (heard(f"{w}の大統領が演説しました。", False)[0] for w in ("花旗国", "アメリカ"))
    assert alias.words["花旗国"] == meant.words["アメリカ"]

    words.write_text("word,reading\n月見里,yamanashi\n", encoding="utf-8")
    with pytest.raises(RadiosegError, match=r"line 2.*kana"):
        Engine(Settings(words=words))
