"""Makes data/titles.json, of the terms that editors put in a title, and data/clauses.json, of the
clauses that readers find fault with.

python -m tools.training.fit_headlines CORPORA
"""

import json
import sys
from pathlib import Path

import numpy as np

from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.grading import GRADES_FILE, described
from radioseg_stream.stories.terms import MEASURES, RUN, WEIGHTS_FILE, Telling
from radioseg_stream.stories.trimming import trimmed
from tools.training import logistic, written

RIDGE, GRADES_RIDGE = 16.0, 3.0
LEAST_USES, SMALLEST = 3, 0.04  # a smaller weight is dropped
WRITTEN = 4  # times that a written report counts; the corpus's are less like what is read on air
# For each flaw, by grade: whether a clause has it, and how many times that counts.
GRADES = {
    "aside": {"1": (False, 1), "2": (True, 1)},
    "faulty": {"1": (False, 1), "2": (False, 1), "3": (True, 1), "4": (True, 2)},
}


def kept(title, terms):
    """The shortest term for each piece of the title, which may abbreviate: 総務 of 総務相."""
    for run in RUN.findall(title):
        while len(run) > 1:
            starts = (run[:size] for size in range(len(run), 1, -1))
            piece = next((each for each in starts if any(each in term for term in terms)), "")
            if piece:
                yield min((term for term in terms if piece in term), key=len)
            run = run[len(piece) or 1 :]


def telling(text):
    lead, *story = SENTENCE.findall(clean(text)) or [""]
    return Telling([trimmed(lead), *story])


def terms_of(title, text, worth):
    terms = telling(text).facts()
    wanted = set(kept(clean(title), terms))
    for term, (in_lead, measures, marks) in terms.items():
        row = dict(zip(MEASURES, measures, strict=True))
        row |= {f"{name}, in a lead": value for name, value in row.items() if in_lead}
        yield row | dict.fromkeys(marks, 1), term in wanted, worth


def graded():
    """The facts and the grade of each clause that has one, and is still cut as it was then."""
    texts = dict(written.reports())
    for line in written.lines_of(written.FOLDER / "grades.tsv"):
        title, *cells = line.split("\t")
        story, grades = telling(texts[title]), {cell[2:]: cell[0] for cell in cells}
        for clause, facts in described(story.texts[0], story.chances()):
            if grade := grades.get(clause.text.removeprefix("…")):
                yield facts, grade


def fitted(cases, ridge):
    rows, truths, worths = zip(*cases, strict=True)
    found = logistic.fit(rows, truths, ridge, LEAST_USES, np.array(worths))
    return {name: weight for name, weight in found.items() if abs(weight) >= SMALLEST}


def save(weights, path):
    path.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


def fit_titles(corpora):
    titled = [(each.title, written.read_out(each), 1) for each in written.articles(corpora)]
    titled += [(title, text, WRITTEN) for title, text in written.reports()]
    save(fitted([case for each in titled for case in terms_of(*each)], RIDGE), WEIGHTS_FILE)


def fit_grades():
    clauses = list(graded())
    cases = {
        flaw: [(facts, *meant[grade]) for facts, grade in clauses if grade in meant]
        for flaw, meant in GRADES.items()
    }
    save({flaw: fitted(each, GRADES_RIDGE) for flaw, each in cases.items()}, GRADES_FILE)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fit_titles(Path(sys.argv[1]))
    fit_grades()
