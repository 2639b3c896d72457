PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.app
	$(BIN)/streamlit run app.py $(FLAGS)

test: lint
	@sh .ci/programs
	$(BIN)/pytest -q -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev
	$(BIN)/python -m pip install --quiet --group bench
	@sh .ci/programs
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.app: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.dev: .venv/.app pyproject.toml
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
