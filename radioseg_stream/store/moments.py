"""A moment is a station and a time: an air time, or seconds on its input's own clock."""

from radioseg_stream.errors import NotFoundError
from radioseg_stream.events import KINDS
from radioseg_stream.store.catalogue import Catalogue, Held
from radioseg_stream.store.index import Scope

NEAR = 1800.0  # seconds from a moment, within which its input has some piece if it reaches it
_LONGEST_OUTAGE = 86400.0  # seconds over which a neighbour is looked for


def piece_near(
    catalogue: Catalogue, station: str, time: float, is_dated: bool
) -> tuple[Held, float]:
    """The piece that holds it, or else the next, or else the last; and its time in that input."""
    if is_dated:
        found = list(
            catalogue.entries(Scope(KINDS, [station], since=time - NEAR, until=time + NEAR))
        )
    else:
        found = catalogue.between(station, time - NEAR, time + NEAR, KINDS)

    def rank(each: tuple[Held, float]) -> tuple[int, float]:
        event, own = each[0].entry.event, each[1]
        return (
            (2, own - event.end) if own > event.end else (own < event.start, abs(own - event.start))
        )

    timed = [(held, time - zero_of(held) * is_dated) for held in found]
    if not timed:
        raise NotFoundError("nothing is kept of that moment")
    return min(timed, key=rank)


def neighbours(catalogue: Catalogue, held: Held) -> tuple[float | None, float | None]:
    """The starts of the pieces before and after it."""
    event = held.entry.event
    for reach in (NEAR, _LONGEST_OUTAGE):
        near = catalogue.between(event.input, event.start - NEAR, event.end + reach, KINDS)
        starts = [each.entry.event.start for each in near]
        if later := min((start for start in starts if start > event.start), default=None):
            break
    if starts[:1] == [event.start]:
        near = catalogue.between(event.input, event.start - _LONGEST_OUTAGE, event.start, KINDS)
        starts = [each.entry.event.start for each in near]
    return max((start for start in starts if start < event.start), default=None), later


def zero_of(held: Held) -> float:
    """The air time at which its input's clock was at 0."""
    return held.entry.key[0] - held.entry.event.start // 1
