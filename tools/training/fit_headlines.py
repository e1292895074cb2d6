"""Makes data/leads.json, of the sentence that tells the news; data/titles.json, of the terms that
editors put in a title; and data/clauses.json, of the clauses that readers find fault with.

python -m tools.training.fit_headlines CORPORA
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from radioseg_stream.japanese.reading import clean, reading_of
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.plumbing.odds import log_odds
from radioseg_stream.stories.clauses import clauses_of
from radioseg_stream.stories.grading import GRADES_FILE, described
from radioseg_stream.stories.leads import CHOICES, FULL_LEAD, LEADS_FILE, Opening, facts_of, lead_of
from radioseg_stream.stories.terms import MEASURES, RUN, WEIGHTS_FILE, held, telling_of
from radioseg_stream.topics.encoder import shipped_encoder
from radioseg_stream.topics.sense import Role
from tools.running import report
from tools.training import logistic, written

RIDGE, GRADES_RIDGE, LEADS_RIDGE = 40.0, 8.0, 1.0
FOLDS = 5
LEAST_USES, SMALLEST = 3, 0.04  # a smaller weight is dropped
WRITTEN = 8  # times that a written report counts; the corpus's are less like what is read on air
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


def openings_of(sentences):
    roles = (shipped_encoder().read(each).roles for each in sentences[:CHOICES])
    chances = [float(each[[Role.LEAD, Role.FLASH]].sum()) for each in roles]
    return list(map(Opening, sentences, chances))


def telling(text):
    sentences = SENTENCE.findall(clean(text)) or [""]
    is_full = len(reading_of(sentences[0])) >= FULL_LEAD
    number, lead = lead_of([Opening(sentences[0])] if is_full else openings_of(sentences))
    return telling_of(lead, number, sentences)


def leads():
    """For each labelled story: its first sentences, and the number of that which tells the news."""
    stories = {each[0]: each for each in written.every_story() if each[1:]}
    for line in written.lines_of(written.FOLDER / "leads.tsv"):
        number, first = line.split("\t")
        yield openings_of(stories[first]), int(number) - 1


def contrasts(openings, best):
    own = facts_of(openings, best)
    for other in (facts_of(openings, n) for n in range(len(openings)) if n != best):
        yield {name: own.get(name, 0) - other.get(name, 0) for name in own | other}, True, 1


def terms_of(title, text, worth):
    terms = telling(text).facts()
    wanted = set(kept(clean(title), terms))
    for term, (in_lead, measures, marks) in terms.items():
        row = dict(zip(MEASURES, measures, strict=True))
        row |= {f"{name}, in a lead": value for name, value in row.items() if in_lead}
        yield row | dict.fromkeys(marks, 1), term in wanted, worth


def graded():
    """The facts and the grade of each clause that has one, and is still cut as it was then."""
    texts, count = dict(written.reports()), Counter()
    for line in written.lines_of(written.FOLDER / "grades.tsv"):
        title, *cells = line.split("\t")
        story, grades = telling(texts[title]), {cell[2:]: cell[0] for cell in cells}
        lead, count["graded"] = story.texts[0], count["graded"] + len(grades)
        for clause, facts in described(clauses_of(lead), held(lead, story.chances())):
            if grade := grades.get(clause.text.removeprefix("…")):
                count["matched"] += 1
                yield facts, grade
    report("clauses", **count)


def fitted(cases, ridge):
    rows, truths, worths = zip(*cases, strict=True)
    found = logistic.fit(rows, truths, ridge, LEAST_USES, np.array(worths))
    return {name: weight for name, weight in found.items() if abs(weight) >= SMALLEST}


def save(weights, path):
    path.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


def fit_leads():
    def weights_of(stories):
        return fitted([case for each in stories for case in contrasts(*each)], LEADS_RIDGE)

    stories, right = list(leads()), 0
    for fold in range(FOLDS):
        weights = weights_of(each for n, each in enumerate(stories) if n % FOLDS != fold)
        for each in stories[fold::FOLDS]:
            right += all(log_odds(facts, weights) > 0 for facts, *_ in contrasts(*each))
    first = sum(best == 0 for _, best in stories)
    report("leads", stories=len(stories), right=right / len(stories), first=first / len(stories))
    save(weights_of(stories), LEADS_FILE)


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
    fit_leads()
    fit_titles(Path(sys.argv[1]))
    fit_grades()
