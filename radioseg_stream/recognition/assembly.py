"""Puts units together from the transcripts of utterances, which may have come in pieces."""

import re

from radioseg_stream.recognition.scheduler import Request
from radioseg_stream.units import Loss, Mark, Unit

_FALSE_STOP = re.compile(r"(?<![たすん])。$")  # Whisper ends any piece as if it were a sentence


class UnitAssembler:
    def __init__(self) -> None:
        self._pieces: list[Request] = []

    def feed(self, request: Request) -> list[Unit | Mark]:
        if request.lost is not None:
            return [*self.flush(), Loss(request.start, request.end, request.lost)]
        self._pieces.append(request)
        return self.flush() if request.final else []

    def flush(self) -> list[Unit | Mark]:
        pieces, self._pieces = self._pieces, []
        if not pieces:
            return []
        *first, last = ("".join(t.text for t in piece.transcripts.result()) for piece in pieces)
        text = "".join(_FALSE_STOP.sub("、", text) for text in first) + last
        return [Unit(pieces[0].start, pieces[-1].end, text=text or None)]
