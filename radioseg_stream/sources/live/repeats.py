"""Audio that a server sends again is heard once."""

import time
import zlib
from typing import Any

from radioseg_stream.sources.live import wire

_MARGIN = 3.0  # seconds by which a server's greeting may reach further back than the clock says
_SAMPLE, _VARIED = 5000, 0.25  # packets, and the share of them that differ unless it is silence


class Repeats:
    """A new connection may start with either of two things that we have had already.

    A live server greets a listener with its last seconds, which are dropped if both the clock and
    their content say so. A file is sent from its start, and is dropped as far as it is the same.
    """

    def __init__(self, request: dict[str, Any]) -> None:
        self._overlap = request["heard_until"] - time.monotonic()
        self._recent = set(request["recent"]) if self._overlap > 0 else set()
        sample = request["opening"][:_SAMPLE]
        self._opening = iter(request["opening"] if len(set(sample)) > _VARIED * len(sample) else ())
        self._seconds = 0.0

    def is_new(self, packet: bytes, seconds: float) -> bool:
        checksum = zlib.crc32(packet)
        wire.send(wire.CHECKSUMS, [checksum])
        if checksum != next(self._opening, None):
            self._opening = iter(())
            if checksum not in self._recent or self._seconds >= self._overlap + _MARGIN:
                self._recent.clear()
                return True
        self._seconds += seconds
        wire.send(wire.REPEATED, None)
        return False
