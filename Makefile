PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model schema

demo: .venv/.product
	$(BIN)/radioseg demo

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# make model CORPUS=wikinews-ja.jsonl
model: .venv/.product
	$(BIN)/pip install -e ".[train]"
	$(BIN)/python tools/build_model.py $(CORPUS)
	$(BIN)/python tools/train_sense.py $(CORPUS)
	$(BIN)/python tools/train_encoder.py $(CORPUS)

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
