SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.PHONY: help setup demo test lint-js select relabel clean-corpus data paper-tables test-corpora test-browser test-install test-neural test-llm binqe builtin-model weights bench clean

PYTHON ?= python3
IN ?=
OUT ?= build/out
METHOD ?= consensus
FLAGS ?=
SIGNALS ?=
LLM ?=
JUDGE ?=
PAPER ?=
DATA ?= build/data
MANIFEST ?= corank_tools/research/paper/corpora.toml

# Users' paths reach the recipes through the environment, so that no character in them is special.
override IN := $(value IN)
override OUT := $(value OUT)
override SOURCE := $(value SOURCE)
override TARGET := $(value TARGET)
override AGAINST := $(value AGAINST)
override PROMPT := $(value PROMPT)
ifneq ($(origin DATA),file)
override DATA := $(value DATA)
endif
export LLM IN OUT SOURCE TARGET LANGS AGAINST WORDS PROMPT DATA MANIFEST PAPER
export PATH := $(CURDIR)/.venv/bin:$(PATH)

comma := ,
PYTEST := .venv/bin/pytest --numprocesses auto --dist worksteal
SAMPLE := corank_tools/sample
KERNELS := $(shell find corank_tools -name '*.pyx' -o -name '*.px[di]')
SELECTOR_consensus = $(call read_input,consensus --explain $(FLAGS))
SELECTOR_corank = $(call read_input,build-graph) | corank $(FLAGS)
# SIGNALS has mt-signals' flags. Only those of its models need the extra.
INSTALLED := $(if $(findstring --fluency,$(SIGNALS))$(findstring --adequacy,$(SIGNALS)),.venv/.neural,setup)
read_signals = $(if $(SIGNALS),mt-signals $(SIGNALS) -- "$$IN" | $(1),$(1) -- "$$IN")
read_input = $(if $(LLM),$(call read_signals,mt-judge --llm "$$LLM" $(JUDGE)) | $(1),$(call read_signals,$(1)))
languages = $${LANGS:+--source-lang "$${LANGS%:*}" --target-lang "$${LANGS\#*:}"}
read_text = mt-import text $(languages) --source "$$SOURCE" --mt "$$TARGET" |
read_table = mt-import table $(languages) --quoting none --columns source,mt -- "$$IN" |
read_pairs = $(if $(IN),$(if $(filter %.tsv,$(IN) $(basename $(IN))),$(read_table)),$(read_text))
pairs_file = $(if $(read_pairs),,-- "$$IN")

# A recipe writes in $$draft, and publishes only once every step has passed.
draft_in = mkdir -p -- $(1); draft=$$(mktemp -d -- $(1)/.draft.XXXXXX); trap 'rm -rf -- "$$draft"' EXIT
publish_in = mv -f -- "$$draft"/* $(1)/; printf 'Wrote to %s:\n' $(1); ls -- $(1)
need_input = [ -n "$$IN" ] || { echo 'usage: make $@ IN=FILE OUT=DIR' >&2; exit 2; }

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

setup: .venv/.installed .venv/.manual ## create .venv, compile the kernels and install

.venv/.installed: pyproject.toml corank_tools/_build.py $(KERNELS)
	[ -x .venv/bin/python ] || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable '.[dev]'
	.venv/bin/python -m compileall -q corank_tools
	@touch $@

.venv/.manual: .venv/.installed $(wildcard man/*.rst)
	.venv/bin/python -m corank_tools._build
	@touch $@

# Only the extra's own packages, since installing the project again would compile it again.
.venv/.neural: .venv/.installed | .venv/.manual
	.venv/bin/python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"]["neural"], sep="\n")' \
	  < pyproject.toml > $@.txt
	.venv/bin/python -m pip install --quiet --requirement $@.txt
	@touch $@

demo: setup ## select, label and clean the model-written sample
	@echo; echo 'Who won each segment:'; \
	consensus $(SAMPLE)/crowd.jsonl \
	  | mt-export tsv --header --fields id,selected.id,selected.translator,selected.confidence,target \
	  | sed '1s/selected.id/winner/; 1s/selected\.//g' | expand -t 5,13,25,37
	@echo; echo 'Scores:'; \
	{ consensus $(SAMPLE)/crowd.jsonl; \
	  build-graph $(SAMPLE)/crowd.jsonl | corank; \
	  pick-baseline random --name random $(SAMPLE)/crowd.jsonl; \
	  oracle $(SAMPLE)/crowd.jsonl; } | bleu-eval --metrics bleu,chrf,ter --table
	@echo; echo 'Workers:'; worker-report --table $(SAMPLE)/crowd.jsonl
	@echo; echo "Was the raw translation behind each of corank's winners worth editing?"; \
	build-graph $(SAMPLE)/crowd.jsonl | corank | edit-pairs --selected | binqe-features \
	  | binqe-label --model builtin | mt-export tsv --fields label,mt,post_edit | expand -t 4,76
	@echo; echo 'Post-edited MT, labelled useful (1) or useless (-1):'; \
	binqe-features $(SAMPLE)/edits.jsonl | binqe-label \
	  | mt-export tsv --fields label,mt,post_edit | sed -n 1,9p | expand -t 4,48
	@echo; echo 'Six crawled pairs, cleaned:'; \
	mt-import text --source $(SAMPLE)/crawl.en --mt $(SAMPLE)/crawl.de --target-lang de \
	  | mt-check -q --repair | mt-dedup -q | mt-export tsv -q | expand -t 48
	@mkdir -p build/demo; consensus --explain $(SAMPLE)/crowd.jsonl | mt-review -o build/demo/review.html; \
	echo; echo "To see why each winner won, open $$PWD/build/demo/review.html"

test: setup ## run ruff, mypy and the quick tests
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-logo
	$(PYTEST) -m 'not corpora and not browser'

lint-js: .ci/eslint/node_modules ## run ESLint on the pages' scripts; it needs npm
	.ci/eslint/node_modules/.bin/eslint --config .ci/eslint/config.mjs corank_tools/pages/templates

.ci/eslint/node_modules: .ci/eslint/package-lock.json
	npm ci --prefix .ci/eslint --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

test-corpora: setup ## [DATA=DIR] [SAMPLES=DIR]: run the tests on real corpora and published files
	$(PYTEST) -m corpora

test-browser: setup ## test the pages in Chromium and Firefox
	$(PYTEST) -m browser

test-install: setup ## build a wheel, and run every command from it in a new environment
	.venv/bin/pytest tests/installed

test-neural: .venv/.neural ## install the extra neural, and test it on real models
	.venv/bin/python -m pip install --quiet sentence-transformers
	.venv/bin/pytest tests/neural

test-llm: setup ## test mt-judge and mt-edit against llama.cpp's server, with a small real model
	.venv/bin/python -m pip install --quiet gguf huggingface-hub safetensors ml-dtypes
	.venv/bin/pytest tests/llama_cpp

select: $(INSTALLED) ## IN=crowd.jsonl OUT=dir [LLM=NAME] [SIGNALS=--fluency] [METHOD=corank] [FLAGS=...]: select and report
	$(if $(SELECTOR_$(METHOD)),,$(error METHOD is consensus or corank))
	@$(need_input); $(call draft_in,"$$OUT"); \
	$(SELECTOR_$(METHOD)) > "$$draft/selected.jsonl"; \
	mt-export text "$$draft/selected.jsonl" > "$$draft/selected.txt"; \
	mt-review "$$draft/selected.jsonl" > "$$draft/review.html"; \
	worker-report --html "$$draft/workers.html" < "$$draft/selected.jsonl" > "$$draft/workers.jsonl"; \
	$(call publish_in,"$$OUT")

relabel: $(INSTALLED) ## IN=edits.jsonl OUT=dir [SIGNALS=--adequacy] [FLAGS='--model builtin']: label post-edited MT
	@$(need_input); $(call draft_in,"$$OUT"); \
	$(call read_input,binqe-features) \
	  | binqe-label $(FLAGS) --report "$$draft/report.json" > "$$draft/labelled.jsonl"; \
	cat "$$draft/report.json"; $(call publish_in,"$$OUT")

# The test set is tried first, so that a mistake in it wastes no hours. A pipe can be read only once.
clean-corpus: setup ## IN=pairs.jsonl|.tsv or SOURCE=a.en TARGET=a.de, OUT=dir [LANGS=en:de] [AGAINST=FILE] [WORDS=N] [PROMPT=...] [FLAGS=...]: make a training set
	@[ -n "$$SOURCE" ] || $(need_input); $(call draft_in,"$$OUT"); \
	[ -z "$$AGAINST" ] || [ -p "$$AGAINST" ] || mt-dedup --against "$$AGAINST" < /dev/null; \
	$(read_pairs) mt-check --repair --relatedness $(FLAGS) --report "$$draft/report.json" $(pairs_file) \
	  | tee "$$draft/checked.jsonl" \
	  | mt-dedup $${AGAINST:+--against "$$AGAINST"} --report "$$draft/duplicates.json" \
	  | mt-export $(if $(PROMPT),chat --prompt "$$PROMPT",tsv) $${WORDS:+--words "$$WORDS"} \
	    > "$$draft/$(if $(PROMPT),chat.jsonl,clean.tsv)"; \
	$(call publish_in,"$$OUT")

data: setup ## [MANIFEST=FILE]: fetch and convert the papers' corpora into build/data
	.venv/bin/python -m corank_tools.research.paper data --manifest "$$MANIFEST" build/data

paper-tables: setup ## [DATA=DIR] [PAPER='corank consensus binqe']: write the tables and figures to build/tables
	.venv/bin/python -m corank_tools.research.paper tables --papers "$$PAPER" -- "$$DATA" build/tables

binqe: setup ## [DATA=DIR]: write the BinQE paper's corpora, labelled, to build/binqe
	@$(call draft_in,build/binqe); found=; \
	for name in wmt12-en-es potet-fr-en; do \
	  [ -f "$$DATA/$$name.jsonl" ] || { echo "Skipped $$name: it is not in $$DATA"; continue; }; \
	  binqe-features -- "$$DATA/$$name.jsonl" \
	    | binqe-label --report "$$draft/$$name.report.json" > "$$draft/$$name.jsonl"; found=yes; \
	done; \
	[ -n "$$found" ] || { echo 'No corpus to label; run make data' >&2; exit 1; }; \
	$(call publish_in,build/binqe)

builtin-model: setup ## [DATA=DIR]: rebuild the model behind binqe-label --model builtin
	binqe-features -- "$$DATA/wmt12-en-es.jsonl" \
	  | binqe-label --classifier logistic --save-model corank_tools/binqe/builtin.json > /dev/null

weights: .venv/.neural ## [DATA=DIR] [FLAGS=--no-neural]: refit the weights behind consensus and pair_score
	.venv/bin/python -m corank_tools.research.fitting $(FLAGS) -- "$$DATA"

bench: setup ## [DATA=DIR] [ONLY='peers growth ...']: time the commands beside their peers
	.venv/bin/python -m pip install --quiet --editable \
	  '.[bench$(if $(filter fluency signals models,$(or $(ONLY),fluency)),$(comma)neural)]'
	.venv/bin/python tests/bench/run.py "$$DATA" $(ONLY)

clean: ## remove build/
	rm -rf build
