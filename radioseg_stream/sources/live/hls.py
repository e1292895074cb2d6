"""HLS by segments. Streamlink fetches and decrypts; we keep our place across connections."""

import io
import queue
import zlib
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any, NamedTuple

from streamlink.stream.hls import (
    M3U8,
    HLSSegment,
    HLSStream,
    HLSStreamReader,
    HLSStreamWorker,
    HLSStreamWriter,
)

from radioseg_stream.errors import RadiosegError
from radioseg_stream.sources.live import wire
from radioseg_stream.sources.live.web import explain, status_of
from radioseg_stream.units import Skip

_GONE = (404, 410)  # such a segment is given up; after any other fault it is asked for again
_ENOUGH = 48_000  # bits a second; speech is heard no better in a richer variant
_AHEAD = 2  # segments
_MOST_LOST = 3  # segments in a row, after which another variant or a fresh key is tried
_MISSING, _WRONG_KEY = "the server did not have a segment", "the stream's key does not decrypt it"


class _Segment(NamedTuple):
    number: int
    seconds: float
    breaks: bool  # whether it does not go on from the one before
    header: bytes  # what a decoder that starts here needs first
    data: bytes | None  # None if it cannot be had
    fault: str  # why not


def media_urls(playlist: M3U8[Any, Any]) -> list[str]:
    """The playlists of segments that a list of variants offers, the best first."""
    sound = [each for each in playlist.media if each.type == "AUDIO"]
    fitness = [
        ((each.language or "").lower().startswith(("ja", "jp")), each.default) for each in sound
    ]
    chosen = [each for each, fit in zip(sound, fitness, strict=True) if fit == max(fitness)]
    if chosen and all(each.uri for each in chosen):
        return list(dict.fromkeys(str(each.uri) for each in chosen))
    # A rendition with no address is the sound that the variants themselves carry.
    rates = {
        each.uri: each.stream_info.bandwidth for each in playlist.playlists if not each.is_iframe
    }
    return sorted(rates, key=lambda uri: (rates[uri] < _ENOUGH, abs(rates[uri] - _ENOUGH)))


def take_turn(variants: list[str], request: dict[str, Any]) -> str:
    """The next connection takes the next variant, unless this one gives sound."""
    request["variants"], request["variant"] = (
        len(variants),
        request.get("variant", 0) % len(variants),
    )
    wire.send(wire.REMEMBER, {"variant": request["variant"] + 1})
    return variants[int(request["variant"])]


class _Worker(HLSStreamWorker):
    sequence: int  # the number of the next segment, or -1 at first
    reader: "_Reader"

    def reload(self) -> None:
        try:
            super().reload()
        except Exception as error:  # an expired token is renewed by connecting again
            self.reader.failure = error
            self.close()

    def process_segments(self, playlist: M3U8[Any, Any]) -> None:
        starting, first, last = self.sequence < 0, playlist.segments[0], playlist.segments[-1]
        super().process_segments(playlist)
        if starting:
            wire.send(wire.BURST, max(playlist.targetduration or 0, last.duration))
            if (heard := self.reader.heard) is not None and heard <= last.num:
                self.sequence = max(heard, first.num)
        if playlist.is_endlist:
            self.reader.ending = "the source ended"


class _Writer(HLSStreamWriter):
    reader: "_Reader"
    _header, _fault = b"", _MISSING

    def create_decryptor(self, *key: Any) -> Any:
        self._fault = _WRONG_KEY  # if no data comes of it
        try:
            return super().create_decryptor(*key)
        except ValueError:  # it has the wrong length
            self.reader.segments.put(RadiosegError(_WRONG_KEY))
            raise
        except Exception as error:
            fault = explain(error) if error.__context__ else "its cipher is not AES-128"
            self.reader.segments.put(RadiosegError(f"cannot get the stream's key: {fault}"))
            raise

    def _fetch(self, url: str, **options: Any) -> Any:
        try:
            return super()._fetch(url, **options)
        except Exception as error:
            return error

    def write(self, segment: HLSSegment, result: Any, *is_map: Any) -> None:
        data, self._fault = None, _MISSING
        if not isinstance(result, Exception):
            self._data = io.BytesIO()
            super().write(segment, result, *is_map)
            data = self._data.getvalue() or None
        elif is_map[0] or status_of(result) not in _GONE:
            self.reader.segments.put(result)
            return
        if is_map[0]:
            self._header = data or b""
        else:
            parts = (segment.num, segment.duration, segment.discontinuity, self._header, data)
            self.reader.segments.put(_Segment(*parts, self._fault))

    def _write_into_buffer(self, iterator: Iterator[bytes]) -> None:
        self._data.writelines(self._parse_packed_audio_timestamp(iterator))

    def run(self) -> None:
        try:
            super().run()
        finally:
            self.reader.segments.put(self.reader.failure or RadiosegError(self.reader.ending))


class _Reader(HLSStreamReader):
    __worker__, __writer__ = _Worker, _Writer

    def __init__(self, stream: HLSStream, heard: int | None) -> None:
        self.heard = heard  # the number of the last segment of an earlier connection
        self.segments: queue.Queue[_Segment | Exception] = queue.Queue(_AHEAD)
        self.failure: Exception | None = None
        self.ending = "the playlist has stopped growing"
        super().__init__(stream)


def stretches(stream: HLSStream, request: dict[str, Any]) -> Iterator[Iterator[bytes] | Skip]:
    """The bytes of each stretch that one decoder can read, and what is missing between them."""
    reader = _Reader(stream, request.get("segment"))
    reader.open()
    ending: list[Exception] = []

    def numbered() -> Iterator[tuple[int, bytes | Skip]]:
        stretch, previous, recent = 0, None, set(request["recent"])
        variant, unusable = request.get("variant", 0), 0
        has_switched = variant != request.get("heard_variant", variant)
        while isinstance(segment := reader.segments.get(), _Segment):
            checksum = zlib.crc32(segment.data or b"")
            if checksum in recent or (has_switched and segment.number == reader.heard):
                wire.send(wire.REPEATED, None)
            elif segment.number == reader.heard and segment.data:
                wire.send(wire.REMEMBER, {"segment": None})
                ending.append(RadiosegError("the playlist has started again"))
                return
            elif segment.number != reader.heard:
                recent.clear()
                missing = 0 if previous is None else segment.number - previous.number - 1
                if lost := (missing + (segment.data is None)) * segment.seconds:
                    stretch += 1
                    yield stretch, Skip(lost, _MISSING if segment.data else segment.fault)
                if segment.data is not None:
                    if lost or segment.breaks or previous is None or previous.data is None:
                        stretch += 1
                        yield stretch, segment.header
                    yield stretch, segment.data
                    wire.send(wire.CHECKSUMS, [checksum])
                    wire.send(wire.REMEMBER, {"variant": variant})
                previous, unusable = segment, 0 if segment.data else unusable + 1
            wire.send(wire.REMEMBER, {"segment": segment.number, "heard_variant": variant})
            may_mend = request.get("variants", 1) > 1 or segment.fault == _WRONG_KEY
            if unusable >= _MOST_LOST and may_mend:
                ending.append(RadiosegError(segment.fault))
                return
        ending.append(segment)

    for _, group in groupby(numbered(), key=lambda pair: pair[0]):
        parts = (part for _, part in group)
        first, rest = next(parts), (part for part in parts if isinstance(part, bytes))
        yield first if isinstance(first, Skip) else chain([first], rest)
    raise RadiosegError(explain(ending[0]))
