/* A byte that chooses the sink, a schema of the format $FUZZ_FORMAT, a NUL, and a record's body.
 * For connect_json, an envelope stands for the last three. */
#include "runtime/registry/envelope.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"
#include "tests/fuzz/runner.h"

static const char *const SINKS[] = {
    "sink: {dialect: postgres, url: none, create: true}",
    "sink: {dialect: postgres, url: none, create: true}\ntransforms: [flatten: {}]",
    "sink: {dialect: postgres, url: none, create: true, payload: whole}",
    "sink: {dialect: oracle, url: none, create: true}",
    "sink: {dialect: netezza, url: none, create: true}",
    "sink: {dialect: kafka, topic: out, registry: \"http://none\", value: avro}",
    "sink: {dialect: kafka, topic: out, value: json}",
    "sink: {dialect: c, handler: none.c}",
};

static const char *format;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    format = getenv("FUZZ_FORMAT");
    REQUIRE(format, "set FUZZ_FORMAT\n");
    return 0;
}

static void try_schema(struct pipeline *p, const char *sink, const char *file, const char *schema,
                       struct ks_cursor body)
{
    const char *spec =
        ks_format(&p->c.arena, "source: {brokers: none, topics: [t], value: {format: %s%s}}\n%s",
                  format, file, sink);
    if (pipeline_plan(p, fuzz_source(&p->c, spec), schema, "")) {
        struct runner runner;
        pipeline_load(p);
        runner_open(&runner, p->module->program);
        runner_run_body(&runner, body);
        runner_close(&runner);
    }
    REQUIRE(p->plan.spec, "%s\n", spec);
}

static void try_envelope(struct pipeline *p, const char *sink, struct ks_cursor input)
{
    struct ks_value envelope = {.p = input.at, .size = (size_t)(input.end - input.at)};
    struct ks_envelopes envelopes = {0};
    struct ks_frame frame;
    struct ks_error error;
    if (ks_unwrap(&envelopes, &envelope, false, &frame, &error) == KS_OK)
        try_schema(p, sink, "", frame.schema->text,
                   (struct ks_cursor){frame.body.p, frame.body.p + frame.body.size});
    ks_envelopes_free(&envelopes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct pipeline p = {0};
    struct ks_cursor input = {data + 1, data + size};
    const char *sink = SINKS[data[0] % KS_COUNT(SINKS)];

    if (strcmp(format, "connect_json") == 0) {
        try_envelope(&p, sink, input);
    } else {
        const struct source *schema = fuzz_file(&p.c, &input);
        try_schema(&p, sink, ", schema: none", schema->text, input);
    }
    pipeline_finish(&p);
    return 0;
}
