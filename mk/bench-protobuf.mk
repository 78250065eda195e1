# The benchmark that measures Protobuf against protobuf-c, whose generated code it needs to be
# compiled or analysed.

PROTOBUF_C := build/generated/transaction.pb-c

$(PROTOBUF_C).c $(PROTOBUF_C).h &: tests/bench/transaction.proto | packages
	$(Q)tools/install-packages libprotobuf-c-dev protobuf-c-compiler
	$(call step,GEN)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(@D) $(<F)

build/obj/tests/bench/unpack.o tidy/tests/bench/unpack.c: $(PROTOBUF_C).h
build/bench/unpack: build/obj/$(PROTOBUF_C).o
build/bench/unpack: private LIBRARY_FLAGS += -lprotobuf-c
