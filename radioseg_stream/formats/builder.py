"""Units from JSON Lines, and the rules that every source of units shares."""

from collections.abc import Iterable, Iterator
from typing import Any

from radioseg_stream.formats.text import Line, json_object, located
from radioseg_stream.japanese.morae import from_phonemes, parse_phonemes, parse_symbol
from radioseg_stream.units import Tick, Unit

MAX_UNIT = 20_000  # characters of text or of written phonemes
MAX_TIME = 1e10

# For input without times: the pace of a newsreader.
_CHARACTERS_PER_SECOND = 6.5
_MORAE_PER_SECOND = 8.0
PAUSE = 0.8
_LONGEST_UNIT = 25.0


def seconds(value: Any, name: str) -> float:
    try:
        time = float(value)
    except (TypeError, ValueError, OverflowError):
        time = -1
    if isinstance(value, bool) or not 0 <= time <= MAX_TIME:
        raise ValueError(f"{name} must be a number of seconds from 0, not {str(value)[:30]!r}")
    return time


def spoken_length(unit: Unit) -> float:
    morae = len(from_phonemes(unit.phonemes))
    return morae / _MORAE_PER_SECOND or len(unit.text or "") / _CHARACTERS_PER_SECOND


class UnitBuilder:
    """Makes units in order, and gives times to those that have none. Raises ValueError."""

    def __init__(
        self, pause: float, *, ordered: bool = True, piped: bool = False, track: str | None = None
    ) -> None:
        self.piped, self.track = piped, track  # for the parsers that need to know
        self._pause, self._ordered = pause, ordered
        self._start, self._end = 0.0, -PAUSE
        self._held: list[tuple[float, float, tuple[str, ...]]] = []  # single phonemes

    def unit(
        self, text: str | None, phonemes: str | None, start: Any = None, end: Any = None
    ) -> Unit:
        if max(len(text or ""), len(phonemes or "")) > MAX_UNIT:
            raise ValueError(f"a unit is over the limit of {MAX_UNIT:,} characters")
        symbols = tuple(parse_phonemes(phonemes)) if phonemes else ()
        if text:
            text = text.encode(errors="replace").decode().strip()  # JSON allows lone surrogates
        start = self._end + PAUSE if start is None else seconds(start, "start")
        if end is None:
            end = round(start + spoken_length(Unit(0, 0, symbols, text)), 3)
        return Unit(*self._times(start, end), symbols, text or None)

    def phoneme(self, symbol: str, start: Any, end: Any) -> list[Unit | Tick]:
        """Add one timed phoneme or pause, and cut at a pause that is long enough."""
        parts = parse_symbol(symbol)
        start, end = self._times(start, end)
        found: list[Unit | Tick] = []
        if self._held:
            silence = (start if parts else end) - self._held[-1][1]
            if silence >= self._pause - 1e-6 or start < self._held[-1][0]:
                found += self.flush()
            elif end - self._held[0][0] > _LONGEST_UNIT or len(self._held) > MAX_UNIT:
                found.append(self._release(self._widest_gap()))
        if parts:
            self._held.append((start, end, parts))
        elif not self._held:
            found.append(Tick(end))
        return found

    def lengthen(self, end: float) -> None:
        """The last phoneme goes on until then."""
        if self._held:
            self._held[-1] = (
                self._held[-1][0],
                self._times(self._held[-1][0], end)[1],
                self._held[-1][2],
            )

    def record(self, fields: dict[str, Any]) -> list[Unit | Tick]:
        """One JSON object: a unit of `text` or `phonemes`, or a single timed `phoneme`."""
        fields = {key.strip().lower(): value for key, value in fields.items()}
        said = {key: fields.get(key) for key in ("text", "phonemes", "phoneme")}
        for key, value in said.items():
            if not isinstance(value, str | None):
                raise ValueError(f"{key} must be a string")
        if all(value is None for value in said.values()):
            raise ValueError("expected text, phonemes or phoneme")
        start, end = fields.get("start"), fields.get("end")
        if said["phoneme"] is not None:
            return self.phoneme(said["phoneme"], start, end)
        if start is None and end is not None:
            raise ValueError("it has an end but no start")
        unit = self.unit(said["text"], said["phonemes"], start, end)
        return [*self.flush(), unit]

    def flush(self) -> list[Unit]:
        return [self._release(len(self._held))] if self._held else []

    def _times(self, start: Any, end: Any) -> tuple[float, float]:
        start, end = seconds(start, "start"), seconds(end, "end")
        if end < start:
            raise ValueError(f"it ends ({end:g}) before it starts ({start:g})")
        if self._ordered and start < self._start:
            raise ValueError(f"it starts ({start:g}) before the one above it ({self._start:g})")
        self._start, self._end = start, end
        return start, end

    def _widest_gap(self) -> int:
        held = self._held
        later = range((len(held) + 1) // 2, len(held))
        return max(later, key=lambda at: (held[at][0] - held[at - 1][1], at), default=len(held))

    def _release(self, count: int) -> Unit:
        parts, self._held = self._held[:count], self._held[count:]
        return Unit(parts[0][0], parts[-1][1], tuple(p for part in parts for p in part[2]))


def parse_jsonl(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit | Tick]:
    for number, line in lines:
        try:
            yield from builder.record(json_object(line))
        except ValueError as error:
            raise located(name, number, error) from error
    yield from builder.flush()
