import pytest

from radioseg_stream.sources.live.clock import Arrivals, LiveClock


def missing(arrivals):
    clock = LiveClock(0)
    return sum(clock.advance(seconds, now) for now, seconds in arrivals)


def test_a_burst_and_segments_are_no_loss():
    assert missing([(0, 30), *((now, 10) for now in range(10, 3600, 10))]) == 0


@pytest.mark.parametrize("pace", [0.9997, 1.0003])
def test_a_week_of_drift_is_no_loss(pace):
    assert missing((now, 5 * pace) for now in range(0, 7 * 86400, 5)) == 0


def test_audio_that_never_came_is_counted_once():
    assert missing((now, 1) for now in range(600) if not 100 <= now < 108) == pytest.approx(
        8, abs=0.1
    )


def test_audio_that_came_late_is_no_loss():
    assert missing((max(now, 108) if now >= 100 else now, 1) for now in range(600)) == 0


def test_air_time_does_not_move_while_speech_waits_for_the_recogniser():
    arrivals = Arrivals()
    for second in range(1, 61):  # the last twenty are read late, and then the stream drops
        arrivals.note(second, 1000 + second + 30 * (second > 40))
    assert [arrivals.ago(moment, 1200) for moment in (10, 50)] == [190, 150]
