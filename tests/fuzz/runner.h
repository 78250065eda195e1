/* Runs records through a program's first stream, in place of the loop. */
#pragma once

#include "runtime/registry/framing.h"
#include "runtime/sink/sink.h"

struct runner {
    struct ks_record rec; /* first: it is all that generated code hands back */
    struct ks_arena scratch;
    const struct ks_stream *stream;
    const struct ks_sink_kind *sink;
    struct ks_framing *keys, *values;
    const struct ks_write *write; /* of the row under way */
};

void runner_open(struct runner *runner, const struct ks_program *program);
void runner_close(struct runner *runner);

/* Every row has to read back as JSON, and every refusal has to say why. */
void runner_run(struct runner *runner, const struct ks_message *message);

/* The same for a value of the first schema, without framing or key. */
void runner_run_body(struct runner *runner, struct ks_cursor body);
