# libFuzzer's targets, in a third tree that clang builds. tests/fuzz/__main__.py runs them.

FUZZ := build/fuzz
FUZZ_SECONDS ?= 30
FUZZ_FLAVOUR := $(SANITISE) -gline-tables-only -fsanitize=fuzzer-no-link -DKS_FUZZ
FUZZERS := $(call programs,tests/fuzz,$(FUZZ),*_fuzz)

$(FUZZ)/%: private override CC := clang
$(FUZZ)/%: private FLAVOUR := $(FUZZ_FLAVOUR)
$(FUZZERS): private LIBRARY_FLAGS += -fsanitize=fuzzer
$(eval $(call tree,$(FUZZ)))

$(FUZZERS) $(FUZZ)/bodies: $(FUZZ)/%: $(FUZZ)/obj/tests/fuzz/%.o \
    $(patsubst %,$(FUZZ)/obj/tests/fuzz/%.o,pipeline runner) $(call linked_with,$(FUZZ))
	$(link_program)
$(FUZZERS): $(FUZZ)/obj/tests/fuzz/graft.o
$(FUZZ)/container_fuzz: $(FUZZ)/obj/compiler/cli/input/container.o

# The cases whose generated code is fuzzed, by format, with + for the slash in their names.
FUZZ_PROGRAMS := $(addsuffix .so,$(addprefix $(FUZZ)/programs/, \
    $(addprefix avro/,avro-values+arrays avro-values+decimals avro-values+empty-items \
        avro-values+jsonb avro-values+times handler+every-type kafka+types sql+paths \
        logical-types+connect-and-avro logical-types+debezium-data logical-types+debezium-times) \
    $(addprefix protobuf/,input+protobuf protobuf+malformed protobuf+nanos-keep \
        protobuf+well-known sql+protobuf) \
    $(addprefix json/,json+collections json+types json+undeclared-paths json-schema+recursion \
        json-schema+types oracle+values sql+casts sql+functions tile38+untyped)))

$(FUZZ_PROGRAMS:.so=.c): build/kspec
	$(call step,GEN)
	$(Q)build/kspec build tests/cases/$(subst +,/,$(basename $(@F)))/spec.yaml --emit c -o $@ 2>/dev/null

$(FUZZ_PROGRAMS): %.so: %.c $(GENERATED)/kspec.h
	$(call step,CC)
	$(Q)$(CCACHE) $(CC) -std=gnu11 -w -I$(GENERATED) $(FLAVOUR) -fno-strict-aliasing -fPIC -c $< -o $*.o
	$(Q)$(CC) -shared -Wl,-Bsymbolic $*.o -o $@

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZERS) $(FUZZ)/bodies $(FUZZ_PROGRAMS) venv

fuzz: | packages
	$(Q)tools/install-packages clang libclang-rt-dev llvm
	$(Q)$(MAKE) fuzz-programs
	$(Q)$(PYTHON) -m tests.fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(call find,$(FUZZ)/obj,*.d)
