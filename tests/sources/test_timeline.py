import pytest

from radioseg_stream.sources.live.timeline import Timeline
from radioseg_stream.units import Unit

TEXT = "あ" * 13  # two seconds


def starts(*messages):
    """Each message is when it came and, if it has times, its start and end."""
    timeline, units = Timeline(0, 0), []
    for now, *times in messages:
        units += timeline.release(now)
        feed = timeline.timed if times else timeline.untimed
        units += feed(Unit(*times or (0, 0), text=TEXT), now)
    return [unit.start for unit in units + timeline.release()]


def test_text_without_times_follows_the_clock():
    assert starts((5,), (10,), (110,)) == pytest.approx([3, 8, 108])


def test_text_that_comes_at_once_follows_on_and_a_break_after_it_still_counts():
    found = starts(*[(0,)] * 100, (100,))
    assert found[1] - found[0] == pytest.approx(2.8) and found[-1] - found[-2] == pytest.approx(100)


@pytest.mark.parametrize("wild", [(9e9, 9e9 + 2), (2000, 2002), (0, 2), (15, 9e9)])
def test_one_wild_time_moves_nothing(wild):
    assert starts((12, 10, 12), (17, *wild), (22, 20, 22)) == pytest.approx([10, 15, 20])


def test_a_leap_that_the_next_message_bears_out_is_believed():
    assert starts((0, 0, 2), (0, 5000, 5002), (0, 5003, 5005)) == [0, 5000, 5003]


def test_times_that_start_again_carry_on():
    assert starts((0, 50, 52), (0, 0, 2), (0, 3, 5)) == pytest.approx([50, 52.8, 55.8])


def test_a_fast_speaker_does_not_gain_on_the_clock():
    assert starts(*[(1.5 * n,) for n in range(1, 101)])[-1] == pytest.approx(149, abs=0.5)
