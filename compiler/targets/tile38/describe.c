#include "compiler/targets/tile38/describe.h"

#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"

static const char *command_text(struct compilation *c, const struct write *write)
{
    struct ks_strings words = {0};
    ks_each(cell, &write->cells) {
        const char *origin = expr_origin(cell->value);
        ks_push(&c->arena, &words,
                origin ? ks_format(&c->arena, "<%s>", origin) : cell->column->name);
    }
    return ks_join(&c->arena, &words, " ");
}

void tile38_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out)
{
    ks_each(table, &plan->tables) {
        struct ks_map said = {0};
        ks_printf(out, "Topic %s\n\n", (*table)->name);
        ks_each(write, &(*table)->writes) {
            const char *command = command_text(c, *write);
            if (ks_map_find(&said, command))
                continue;
            ks_map_set(&said, &c->arena, command, command);
            ks_printf(out, "  %s\n", ks_printable(&c->arena, command));
        }
        ks_putc(out, '\n');
    }
    ks_puts(out,
            "At least once: commands are pipelined in order, and offsets follow their replies.\n");
}
