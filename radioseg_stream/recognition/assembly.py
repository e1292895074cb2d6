"""Makes units of transcripts. A unit ends at a pause, or where a sentence or a long clause does."""

from dataclasses import replace

from radioseg_stream.japanese.sentences import ends_politely, has_stop
from radioseg_stream.recognition.scheduler import Request
from radioseg_stream.units import UNCLEAR, Loss, Mark, Tick, Unit

_LONGEST = 25.0  # seconds after which a unit ends with its piece, whatever was said
# A long sentence is cut at a comma, so that a new story is noticed before its first sentence ends.
_CLAUSE, _REST = 4.0, 2.0  # seconds that must lie before the comma, and after it
_BREATH = 0.3  # seconds that are taken to lie between two sentences of one utterance


class UnitAssembler:
    def __init__(self) -> None:
        self._parts: list[Unit] = []

    def feed(self, request: Request) -> list[Unit | Mark]:
        if request.lost is not None:
            return [*self.flush(), Loss(request.start, request.end, request.lost)]
        found: list[Unit | Mark] = []
        transcripts, origin = request.transcripts.result(), request.start - request.lead
        for number, each in enumerate(transcripts):
            start, end = (
                min(max(origin + t, request.start), request.end) for t in (each.start, each.end)
            )
            if each.text is None:
                found += [*self.flush(), Loss(start, end, UNCLEAR)]
                if request.voice and request.voice.bed > 0.5:  # singing, most likely
                    found.append(Tick(end, sound_since=start))
                continue
            text, is_last = each.text, each is transcripts[-1]
            if not is_last and has_stop(text):
                end = max(start, end - _BREATH)
            elif is_last and not request.final and not ends_politely(text):
                text = text.removesuffix("。")  # Whisper ends any piece as if it were a sentence
            how = (request.recogniser, each.confidence, request.voice, (request.origins[number],))
            self._parts.append(Unit(start, end, (), text, *how, each.doubts))
            is_long = end - self._parts[0].start >= _CLAUSE and (
                request.end - end >= _REST or not request.final
            )
            if has_stop(text) or (is_long and text.endswith("、")):
                found += self.flush()
        if (
            request.size and request.final and not self._parts and not found
        ):  # it tells the tracker of the sound
            found.append(Unit(request.start, request.end))
        if request.final or (self._parts and request.end - self._parts[0].start > _LONGEST):
            found += self.flush()
        return found

    def flush(self) -> list[Unit | Mark]:
        parts, self._parts = self._parts, []
        if not parts:
            return []
        text = "".join(part.text or "" for part in parts).strip()
        if text and not has_stop(text) and not text.endswith("、"):
            text += "、"
        rated = [(p.confidence, len(p.text or "") or 1) for p in parts if p.confidence is not None]
        confidence = (
            round(sum(c * n for c, n in rated) / sum(n for _, n in rated), 3) if rated else None
        )
        whole = replace(parts[-1], start=parts[0].start, text=text or None, confidence=confidence)
        origins = tuple(each for part in parts for each in part.origins)
        doubts = tuple(each for part in parts for each in part.doubts)
        return [replace(whole, origins=origins, doubts=doubts)]
