"""The paper's method: every unit gets a topic of its own, and a change of topic is a boundary."""

from radioseg_stream.airtime.tracker import unit_event
from radioseg_stream.events import BoundaryEvent, Event
from radioseg_stream.stories.summary import Summary
from radioseg_stream.topics import paper
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary


class PaperTracker:
    has_segments = False

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._story: Summary | None = None
        self._topic: str | None = None

    def one_story_since(self, doubt: float) -> float:
        return 0.0  # its boundaries are never late

    def feed(self, scored: ScoredUnit) -> list[Event]:
        vocabulary = self._vocabulary
        lexicon, nouns = vocabulary.paper_lexicon
        spans = paper.longest_candidates(lexicon.candidates(scored.morae))
        words = nouns[[word for _, _, word in spans]]
        vectors = vocabulary.chi_square[words]
        similarities, table = paper.similarity(spans, vectors, len(scored.morae))
        best = int(similarities.argmax())
        topic = vocabulary.topics[best] if spans else None
        telling = {
            vocabulary.spellings[words[index]]: round(float(vectors[index, best]), 2)
            for index in paper.chosen_words(spans, vectors[:, best], table[:, best])
        }
        scores = dict(zip(vocabulary.topics, similarities.round(4).tolist(), strict=True))
        events: list[Event] = [unit_event(scored, topic, scores, telling)]
        if topic is not None and topic != self._topic:
            boundary = BoundaryEvent(
                time=round(scored.unit.start, 3),
                decided_at=round(scored.unit.end, 3),
                from_topic=self._topic,
                to_topic=topic,
                confidence=round(float(similarities[best] / similarities.sum()), 3),
            )
            events += [*self.close(scored.unit.end), boundary]
            self._story, self._topic = Summary(vocabulary, scored.unit.start), topic
        if self._story is not None:
            self._story.add(scored)
        return events

    def close(self, now: float) -> list[Event]:
        story, topic = self._story, self._topic
        self._story = self._topic = None
        return [] if story is None else [story.event(topic)]
