import json

from radioseg_stream import BoundaryEvent, StoryEvent, UnitEvent
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.formats.labels import Reference
from tests.support import BANK, QUAKE, radioseg, refusal, units_of, write_units


def boundary(time):
    return BoundaryEvent(
        time=time, decided_at=time + 7, from_topic=None, to_topic="A", confidence=1
    )


def test_figures_on_a_case_worked_by_hand():
    stories = [Reference(0, 39, ("A",)), Reference(40, 79, ("B", "C")), Reference(80, 119, ("A",))]
    units = [
        UnitEvent(start=10 * n, end=10 * n + 9, phonemes="a i", topic=topic, scores={})
        for n, topic in enumerate([*"AAAABBCC", None, *"BAA"])
    ]
    story = StoryEvent(start=0, end=59, topic="A", headline="", keywords=[])
    evaluation = Evaluation()
    evaluation.add(
        stories, [boundary(0), *units[:5], boundary(41), *units[5:], boundary(100), story]
    )
    assert evaluation.figures() == {
        "bulletins": 1,
        "boundaries": 2,
        "precision": 0.5,
        "recall": 0.5,
        "f1": 0.5,
        "pk": 0.4,  # of ten windows of two units, two miss the boundary at 80 and two hold 100
        "window_diff": 0.4,
        "unit_topic": 0.833,
        "phoneme_topic": 0.833,
        "story_topic": 0.333,
        "delay_median": 9,
        "delay_max": 9,
    }
    assert evaluation.tables()["by_phoneme"]["A"] == {"A": 12, "B": 2, "none": 2}


def test_exported_labels_become_references(bulletin, tmp_path):
    assert "no .labels" in refusal("evaluate", tmp_path)
    labels = tmp_path / "bulletin.labels.txt"
    radioseg("replay", bulletin, "--labels", labels)
    figures = json.loads(radioseg("evaluate", tmp_path, "--json").stdout)
    assert (figures["f1"], figures["story_topic"], figures["boundaries"]) == (1, 1, 5)
    corrected = labels.read_text(encoding="utf-8").replace("ECO:", "POL:")
    labels.write_text(corrected + "\\\t100\t2000\n", encoding="utf-8-sig", newline="\r\n")
    assert "ECO\t0\t0\t3 (100%)" in radioseg("evaluate", tmp_path).stdout


def test_words_are_scored_against_transcripts(tmp_path):
    heard = [QUAKE[0], QUAKE[1].replace("津波", "都波"), *BANK]
    write_units(tmp_path / "a.jsonl", units_of(heard))
    (tmp_path / "a.labels").write_text("0\t60\tWEA\n")
    (tmp_path / "said").mkdir()
    assert "no NAME.txt" in refusal("evaluate", tmp_path, "--transcripts", tmp_path / "said")
    (tmp_path / "said" / "a.txt").write_text("\n".join([*QUAKE, *BANK]), encoding="cp932")
    done = radioseg("evaluate", tmp_path, "--transcripts", tmp_path / "said", "--json")
    figures, letters = json.loads(done.stdout), sum(map(str.isalnum, "".join([*QUAKE, *BANK])))
    assert figures["char_errors"] == round((1 + sum(map(str.isalnum, QUAKE[2]))) / letters, 3)
    assert (figures["lost"], figures["clean_headlines"]) == (1, 1)
    assert 0.1 < figures["term_errors"] < 0.3
