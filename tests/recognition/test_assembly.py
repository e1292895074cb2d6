import numpy as np
import pytest

from radioseg_stream import Transcript
from radioseg_stream.recognition.assembly import UnitAssembler
from radioseg_stream.recognition.scheduler import Request
from radioseg_stream.units import Utterance

CLAUSES = ("山川市で橋が落ち、", "通行止めが続いていて、", "市は迂回を求めるとともに、")


def piece(start, texts, final):
    request = Request(Utterance(start, start + 4.5 * len(texts), np.zeros(1), final))
    request.settle([Transcript(text, 4.5 * n, 4.5 * (n + 1)) for n, text in enumerate(texts)])
    return request


@pytest.mark.parametrize("final", [False, True])
async def test_words_that_come_together_on_air_are_one_unit_and_none_waits(final):
    (unit,) = UnitAssembler(is_live=True).feed(piece(0, CLAUSES, final))
    assert (unit.text, unit.end) == ("".join(CLAUSES), 13.5)
    recorded = UnitAssembler(is_live=False).feed(piece(0, CLAUSES, final))
    assert tuple(each.text for each in recorded) == CLAUSES


async def test_on_air_a_sentence_still_ends_its_unit_and_a_torn_clause_waits_for_its_end():
    assembler = UnitAssembler(is_live=True)
    first = assembler.feed(piece(0, ["橋が落ちました。", CLAUSES[1], "市の。"], False))
    second = assembler.feed(piece(13.5, ["職員が調べています。"], True))
    assert [each.text for each in first] == ["橋が落ちました。", CLAUSES[1]]
    assert [each.text for each in second] == ["市の職員が調べています。"]
