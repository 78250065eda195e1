/* An Avro container file, as far as opening it reads. Its records are avro-c's to decode. */
#include "compiler/cli/input/container.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "r");
    struct container *container;
    struct ks_error error = {0};

    if (container_open(file, "fuzz.avro", &container, &error) == KS_OK)
        REQUIRE(container_schema(container)->text, "no schema\n");
    else
        REQUIRE(*error.text && !container, "a refusal without a cause\n");
    container_close(container);
    fclose(file);
    return 0;
}
