"""Chooses among a file's audio tracks."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from av.container import InputContainer
from av.stream import Disposition

from radioseg_stream.errors import RadiosegError

_LOOK_AHEAD = 300  # packets: a few seconds of each track that is on air at the start


def chosen_packets(container: InputContainer, name: object, track: str | None) -> Iterator[Any]:
    """Those of the track that was asked for, or else of the only one that can be meant."""
    tracks = list(container.streams.audio)
    if track is not None:
        if not (track.isdecimal() and 0 < int(track) <= len(tracks)):
            raise RadiosegError(f"{name} has no track {track}; it has {_listed(tracks)}")
        tracks = [tracks[int(track) - 1]]
    packets = container.demux(tracks)
    if len(tracks) == 1:
        return packets
    head = list(islice(packets, _LOOK_AHEAD))
    counts = Counter(packet.stream.index for packet in head if packet.size)
    playing = [each for each in tracks if counts[each.index] > max(counts.values(), default=0) / 10]
    japanese = [each for each in playing if each.language in ("jpn", "ja")]
    default = [each for each in japanese or playing if each.disposition & Disposition.default]
    chosen = next((each for each in (playing, japanese, default) if len(each) == 1), None)
    if chosen is None:
        raise RadiosegError(
            f"{name} has several audio tracks; choose one with --track: {_listed(tracks)}"
        )
    return (packet for packet in chain(head, packets) if packet.stream.index == chosen[0].index)


def _listed(tracks: list[Any]) -> str:
    def facts(track: Any) -> str:
        known = (
            track.metadata.get("title"),
            track.language,
            track.codec_context and track.codec_context.name,
        )
        return ", ".join([*filter(None, known), f"id {track.id}"])

    return "; ".join(f"{number} ({facts(track)})" for number, track in enumerate(tracks, 1))
