# Compiles the C sources into OUT, and links them as MODULE. Only what changed is compiled.
# sanitized.mk, fuzz.mk and lint.mk include this file, and release_module.py runs it.
# Every caller holds a lock on OUT, so that two builds take turns.

VENV ?= .venv
OUT ?= build/native
MODULE ?= addon/_native.abi3.so
LDFLAGS ?= $(if $(filter Darwin,$(shell uname)),-undefined dynamic_lookup)
SOURCES := $(sort $(shell find native $(TEST_SOURCES) -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(OUT)/%.o)

# The flags that pip uses too. The lock is the set-up's, as this may install numpy's headers.
FLAGS := $(shell flock $(VENV) $(VENV)/bin/python -m scripts.compiler_flags $(HEADER_FOLDERS))
$(if $(FLAGS),,$(error cannot compile; the reason is above))
COMPILE := $(CC) $(FLAGS) -fPIC $(CFLAGS)
LINK := $(CC) $(CFLAGS) -shared $(OBJECTS) $(LDFLAGS) -lm

MAKEFLAGS += --no-builtin-rules --silent --jobs=$(shell getconf _NPROCESSORS_ONLN)
.PHONY: module always

# A rename replaces the module, so a process that has loaded the old one is not disturbed.
module: $(OUT)/$(notdir $(MODULE))
	cmp -s $< $(MODULE) || { cp $< $<.copy && mv $<.copy $(MODULE) && echo "Built $(MODULE)"; }

$(OUT)/$(notdir $(MODULE)): $(OBJECTS) $(OUT)/LINK.txt
	mkdir -p $(OUT)/linking
	$(LINK) -o $(OUT)/linking/$(@F)
	mv $(OUT)/linking/$(@F) $@

# An object is dated from the compiler's start, so a source that is saved meanwhile is newer.
$(OBJECTS): $(OUT)/%.o: %.c $(OUT)/COMPILE.txt
	$(if $(announced),,$(eval announced := yes)$(info Compiling C into $(OUT)))
	mkdir -p $(@D) && rm -f $@ && touch $@.started
	$(COMPILE) -MMD -MP -MT $@ -MF $(@:.o=.d) -c $< -o $@.partial
	touch -r $@.started $@.partial && mv $@.partial $@

# Each holds the command of its name, and is rewritten when the flags or the list of sources change.
$(OUT)/COMPILE.txt $(OUT)/LINK.txt: $(OUT)/%.txt: always
	mkdir -p $(@D) && printf '%s\n' $($*) >$@.new
	cmp -s $@.new $@ || mv $@.new $@

-include $(OBJECTS:.o=.d)
