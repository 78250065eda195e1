# The one piece of C++: the benchmark that measures JSON extraction against simdjson.

build/obj/tests/bench/extract_simdjson.o: tests/bench/extract_simdjson.cpp tests/bench/extract.h \
    | packages
	$(Q)tools/install-packages libsimdjson-dev
	$(call step,CXX)
	$(Q)$(CCACHE) $(CXX) -std=c++17 -O3 -march=native -DNDEBUG $(WARNINGS) -I. -c $< -o $@

build/bench/extract: build/obj/tests/bench/extract_simdjson.o
build/bench/extract: private LIBRARY_FLAGS += -Wl,-Bdynamic -lsimdjson
