/* kspec schema */
#include <stdio.h>

#include "compiler/cli/command.h"
#include "compiler/editor/spec_schema.h"

static enum ks_exit schema(struct arguments *arguments)
{
    (void)arguments;
    struct compilation c = {0};
    fputs(spec_schema_print(&c), stdout);
    ks_arena_free(&c.arena);
    return KS_EXIT_OK;
}

const struct command schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of specs, for an editor",
    .run = schema,
};
