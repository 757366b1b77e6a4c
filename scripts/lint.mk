# Runs every static check. A C file that has passed is checked again only when it or a header changes.

OUT := build/lint
TEST_SOURCES := tests/fuzz tests/sanitized
# Only lint has these warnings, so that a newer compiler cannot stop an install. It compiles in
# full, because gcc finds overflows and unset variables only while it optimises.
override CFLAGS := -Werror -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wformat=2 -Wpointer-arith -Wundef -Wvla
include scripts/native.mk

BIN := $(VENV)/bin
C_FILES := $(shell find native console examples $(TEST_SOURCES) -name '*.[ch]')
CHECKS := ruff-check ruff-format mypy clang-format clang-tidy

MAKEFLAGS += --keep-going --output-sync
.DEFAULT_GOAL := lint
.PHONY: lint format $(CHECKS)
lint: $(CHECKS)
	echo "Passed: $(CHECKS), and the compiler's warnings"

ruff-check:
	$(BIN)/ruff check --quiet
ruff-format:
	$(BIN)/ruff format --check --quiet
mypy:
	$(BIN)/mypy --no-error-summary
clang-format:
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
clang-tidy: $(OBJECTS:.o=.passed)

# The stamp depends on the object, and through it on the source and its headers.
$(OUT)/%.passed: $(OUT)/%.o .clang-tidy $(BIN)/clang-tidy
	$(BIN)/clang-tidy --quiet $*.c -- $(FLAGS) $(CFLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	touch $@

format:
	$(BIN)/ruff check --quiet --select I --fix
	$(BIN)/ruff format --quiet
	$(BIN)/clang-format -i $(C_FILES)
