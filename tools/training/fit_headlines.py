"""Makes data/titles.json: which of a story's terms its editors put in the title.

python -m tools.training.fit_headlines CORPORA
"""

import json
import sys
from pathlib import Path

from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.terms import MEASURES, RUN, WEIGHTS_FILE, Telling
from radioseg_stream.stories.trimming import trimmed
from tools.training import logistic, written

RIDGE, LEAST_USES, SMALLEST = 16.0, 5, 0.04  # a smaller weight is dropped
WRITTEN = 4  # times that a written report counts; the corpus's are less like what is read on air


def kept(title, terms):
    """The shortest term for each piece of the title, which may abbreviate: 総務 of 総務相."""
    for run in RUN.findall(title):
        while len(run) > 1:
            starts = (run[:size] for size in range(len(run), 1, -1))
            piece = next((each for each in starts if any(each in term for term in terms)), "")
            if piece:
                yield min((term for term in terms if piece in term), key=len)
            run = run[len(piece) or 1 :]


def titled(corpora):
    for article in written.articles(corpora):
        yield article.title, written.read_out(article)
    yield from written.reports() * WRITTEN


def main(corpora):
    rows, truths = [], []
    for title, text in titled(corpora):
        lead, *story = SENTENCE.findall(clean(text)) or [""]
        terms = Telling([trimmed(lead), *story]).facts()
        wanted = set(kept(clean(title), terms))
        for term, (in_lead, measures, marks) in terms.items():
            row = dict(zip(MEASURES, measures, strict=True))
            row |= {f"{name}, in a lead": value for name, value in row.items() if in_lead}
            rows.append(row | dict.fromkeys(marks, 1))
            truths.append(term in wanted)
    found = logistic.fit(rows, truths, RIDGE, LEAST_USES)
    weights = {name: weight for name, weight in found.items() if abs(weight) >= SMALLEST}
    WEIGHTS_FILE.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
