/* kspec schema */
#include "compiler/cli/command.h"
#include "compiler/cli/output.h"
#include "compiler/editor/spec_schema.h"

static enum ks_exit schema(struct arguments *arguments)
{
    (void)arguments;
    struct compilation c = {0};
    enum ks_exit code = output_print(spec_schema_print(&c));
    ks_arena_free(&c.arena);
    return code;
}

const struct command schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of specs, for an editor",
    .run = schema,
};
