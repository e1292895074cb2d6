"""Makes data/default.model from the corpus and training/stories/.

python -m tools.training.build_model CORPORA
"""

import sys
from pathlib import Path

from radioseg_stream.topics.model import DEFAULT_MODEL
from radioseg_stream.topics.training import train
from tools.training import written

COPIES = 2  # of each written report, which is far shorter than an article

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    own = [
        a._replace(text=a.text.partition("｜")[0])
        for each in written.written_news().values()
        for a in each
    ]
    articles = written.articles(Path(sys.argv[1])) + own * COPIES
    train(articles, None).save(DEFAULT_MODEL, overwrite=True)
