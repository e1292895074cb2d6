"""Says of a story or segment that the very same recording has aired before, and as which."""

from collections import Counter, deque
from dataclasses import replace

from radioseg_stream.events import PieceEvent, SegmentEvent
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.units import Airing, Origin

_SPOT, _OFTEN = 65.0, 3  # brief talk that one station airs so many times is an advert
_ROUNDING = 0.002  # seconds


class Airings:
    def __init__(self) -> None:
        self._units: deque[tuple[float, str, tuple[Origin, ...]]] = deque()  # not yet in a piece
        self._station = object()

    def feed(self, scored: ScoredUnit) -> None:
        if scored.unit.origins:
            self._units.append((scored.unit.end, scored.folded, scored.unit.origins))

    def traced(self, piece: PieceEvent) -> PieceEvent:
        """Most of it must be one earlier piece's audio, and the rest must say what that did."""
        units = []
        while self._units and self._units[0][0] <= piece.end + _ROUNDING:
            units.append(self._units.popleft()[1:])
        said, shares = "".join(morae for morae, _ in units), Counter[Airing]()
        for morae, origins in units:
            for airing in filter(None, (origin.airing for origin in origins)):
                shares[airing] += len(morae) // len(origins)
        first = max(shares, key=shares.__getitem__, default=None)
        is_same = (
            first
            and 2 * shares[first] > len(said)
            and all(
                morae in first.said or all(origin.airing is first for origin in origins)
                for morae, origins in units
            )
        )
        airing = first if first and is_same else Airing(piece.id, said)
        for origin in (origin for _, origins in units for origin in origins):
            origin.airing = origin.airing or airing
        airing.times[self._station] += 1
        is_spot = airing.times[self._station] >= _OFTEN and piece.end - piece.start <= _SPOT
        if isinstance(piece, SegmentEvent) and piece.kind == "talk" and is_spot:
            piece = replace(piece, kind="advert")
        return replace(piece, same_audio=airing.id) if airing.id != piece.id else piece
