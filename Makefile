PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model schema

demo: .venv/.product
	$(BIN)/radioseg demo

# More workers than two cores, since the tests of live streams mostly wait.
test: .venv/.dev
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# make model CORPORA=folder EVAL=folder: every shipped weight, from the inputs that are pinned
model: .venv/.product
	$(BIN)/pip install -e ".[train]"
	cd $(CORPORA) && sha256sum --check $(CURDIR)/training/corpora.sha256
	cd $(EVAL) && cat $$(ls */*.labels */*.jsonl */*.mp3 | LC_ALL=C sort) | sha256sum --check $(CURDIR)/training/eval.sha256
	export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONHASHSEED=0 && \
	$(BIN)/python -m tools.training.build_model $(CORPORA) && \
	$(BIN)/python -m tools.training.train_encoder $(CORPORA) && \
	$(BIN)/python -m tools.training.train_sense $(CORPORA) && \
	$(BIN)/python -m tools.training.fit_headlines $(CORPORA) && \
	$(BIN)/python -m tools.training.fit_respelling $(CORPORA) && \
	$(BIN)/python -m tools.training.fit_decoder $(CORPORA) $(EVAL) --write

schema: .venv/.product
	$(BIN)/python -c "import json; from radioseg_stream.events import schema; \
		print(json.dumps(schema(), indent=1))" > docs/events.schema.json

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[dev]"
	touch $@ .venv/.product
