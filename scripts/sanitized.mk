# Builds a second copy of the package, whose C module has AddressSanitizer and
# UndefinedBehaviorSanitizer. Its Python files are links into addon/. test_sanitized.py tests it.

OUT := build/sanitized
PACKAGE := $(OUT)/path/meshport
MODULE := $(PACKAGE)/_native.abi3.so
TEST_SOURCES := tests/sanitized
override CC := gcc
override CFLAGS := -Og -g1 -UNDEBUG -fno-omit-frame-pointer \
	-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# tests/sanitized/allocator.c counts these calls, and makes them fail.
override LDFLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
include scripts/native.mk

.PHONY: links
module: links
links:
	mkdir -p $(PACKAGE) && find $(PACKAGE) -maxdepth 1 -type l -delete
	ln -sr $(filter-out %.so %/__pycache__,$(wildcard addon/*)) $(PACKAGE)
