# Every target first installs what it lacks, and says so. docs/install.md is the manual.
# System packages are listed in scripts/system-packages.txt, Python packages in pyproject.toml.

VENV := .venv
RUN := $(VENV)/bin/python -m
SETUP := PYTHON="$(PYTHON)" bash scripts/setup.sh $(VENV)
# $(call RULES,NAME) runs scripts/NAME.mk. The lock makes two runs in one checkout take turns.
RULES = mkdir -p build/$(1) && flock build/$(1) $(MAKE) --no-print-directory -f scripts/$(1).mk
# The GameCube program that `meshport preview` puts a model into.
VIEWER = $(SETUP) viewer && mkdir -p build/console && flock build/console $(RUN) scripts.console
# Tests start hundreds of Pythons. Where those write no bytecode, each would compile the package.
BYTECODE = $(RUN) compileall -qq addon || true

.PHONY: help demo test test-sanitized test-versions check-release lint format fuzz bench build zip release clean
.NOTPARALLEL:
.SILENT:

help: ## List the targets
	sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F '|' '{printf "make %-15s %s\n", $$1, $$2}'

demo: ## Write an example in every format to out/demo
	$(SETUP) bpy
	$(call RULES,native)
	$(VIEWER)
	$(VENV)/bin/meshport demo out/demo

test: ## Run the tests (ARGS= goes to pytest)
	$(SETUP) bpy test cluster
	bash scripts/godot4.sh
	$(call RULES,native)
	$(VIEWER)
	$(BYTECODE)
	$(RUN) pytest -n auto --dist loadfile $(ARGS)

test-sanitized: ## Repeat the tests that need no Blender under ASan and UBSan (ARGS= goes to pytest)
	$(SETUP) bpy test
	$(call RULES,native)
	$(VIEWER)
	$(call RULES,sanitized)
	flock build/sanitized $(RUN) scripts.test_sanitized $(ARGS)

test-versions: ## Repeat the Blender tests on the other supported versions (ONLY=4.2, 4.5 or 5; QUICK=1)
	$(SETUP) bpy
	$(call RULES,native)
	$(VIEWER)
	bash scripts/test_versions.sh $(if $(QUICK),--quick) $(VENV) $(ONLY)

check-release: release ## Run the slow tests: the release's files, Wine, the Blender program, pip, other Blenders
	$(SETUP) bpy test cluster release
	bash scripts/system_packages.sh check-release
	bash scripts/godot4.sh
	$(call RULES,native)
	$(VIEWER)
	$(BYTECODE)
	MESHPORT_INSTALL_BPY=1 $(RUN) pytest -m release $(ARGS)
	$(if $(ARGS),,bash scripts/test_versions.sh $(VENV))

lint: ## Check the style and types of Python and C
	$(SETUP) bpy lint
	$(call RULES,lint)

format: ## Format Python and C
	$(SETUP) bpy lint
	$(call RULES,lint) format

fuzz: ## Fuzz the C parsers (ONLY= picks some; SECONDS= for each, 60 by default)
	$(SETUP)
	bash scripts/system_packages.sh fuzz
	$(call RULES,fuzz)

bench: ## Run the benchmarks (ONLY= picks some; ARGS=--record rewrites the manual's figures)
	$(SETUP) bpy bench release
	$(call RULES,native)
	$(VIEWER)
	$(RUN) tests.benchmarks $(ARGS) $(ONLY)

build: ## Rebuild the C module and the GameCube viewer in place (takes CC= and CFLAGS=)
	$(SETUP)
	$(call RULES,native)
	$(VIEWER)

zip: build ## Write this platform's extension zip to dist/
	$(RUN) scripts.build_zip dist

release: ## Write every platform's zip and wheel, and the sdist, to dist/ (PLATFORMS= picks some)
	$(SETUP) bpy release
	$(VIEWER)
	mkdir -p build/release && flock build/release $(RUN) scripts.release $(PLATFORMS)

clean: ## Delete what was built; keep the virtual environments
	rm -rf build dist out addon/_native*.so addon/features/gamecube/*.dol
	rm -rf *.egg-info .mypy_cache .pytest_cache .ruff_cache
	find addon scripts tests -name __pycache__ -prune -exec rm -rf {} +
