# Builds each tests/fuzz/fuzz_NAME.c with libFuzzer and sanitizers, and runs it for SECONDS.

OUT := build/fuzz
TEST_SOURCES := tests/fuzz
override CC := clang
# DWARF 4, because addr2line misreads clang's version 5.
override CFLAGS := -O1 -gline-tables-only -gdwarf-4 -UNDEBUG -fno-omit-frame-pointer \
	-fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all
include scripts/native.mk

NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(filter tests/fuzz/fuzz_%,$(SOURCES)))
SECONDS ?= 60
$(if $(filter-out $(NAMES),$(ONLY)),$(error ONLY= takes any of: $(NAMES)))
# To libFuzzer, 0 seconds is for ever.
$(if $(shell [ "$(SECONDS)" -ge 1 ] && echo valid),,$(error SECONDS= must be at least 1))

# What no target calls is left out, because it is slow to compile with sanitizers.
UNUSED := bindings/% foliage/% pivot/% player/% texture/bc7_encode% gamecube/cmpr%
CORE := $(filter-out $(UNUSED:%=$(OUT)/native/%) $(OUT)/tests/%,$(OBJECTS))

export ASAN_OPTIONS ?= detect_leaks=1:allow_addr2line=1
export UBSAN_OPTIONS ?= print_stacktrace=1

.DEFAULT_GOAL := fuzz
.DELETE_ON_ERROR:
.PHONY: fuzz $(NAMES)
fuzz: $(or $(ONLY),$(NAMES))

$(NAMES): %: $(OUT)/%/fuzzer
	$< -max_total_time=$(SECONDS) -max_len=4096 -timeout=10 -malloc_limit_mb=256 \
		-artifact_prefix=$(<D)/ $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
		$(<D)/corpus $(wildcard tests/fuzz/seeds/$*) 2>$(<D)/log || \
		{ grep -av '^#[0-9]' $(<D)/log; echo "$*: FAILED. To repeat it: $< INPUT"; exit 1; }
	awk '$$2 == "DONE" { print "$*: ok, " substr($$1, 2) " runs, " $$4 " edges reached" }' $(<D)/log

# -no-pie, because some kernels load such a program where clang 14's ASan keeps its heap.
$(OUT)/%/fuzzer: $(OUT)/tests/fuzz/fuzz_%.o $(OUT)/core.a
	mkdir -p $(@D)/corpus
	$(CC) $(CFLAGS) -no-pie $^ -o $@

$(OUT)/core.a: $(CORE) $(OUT)/LINK.txt
	rm -f $@ && ar qcs $@ $(CORE)
