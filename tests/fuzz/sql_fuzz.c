/* An expression or a SELECT, computed for records with a field of every type. */
#include "runtime/base/buffer.h"
#include "runtime/codecs/quote.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"
#include "tests/fuzz/runner.h"

static const char SPEC[] =
    "source:\n"
    "  brokers: none\n"
    "  topics: [t]\n"
    "  value:\n"
    "    format: json\n"
    "    fields: {b: boolean, i: int32, n: int64, f: float64, d: decimal, s: string, raw: bytes,\n"
    "      day: date, clock: time, at: timestamp, id: uuid, j: json, a.b: string,\n"
    "      items: array<int32>, tags: \"map<string,string>\"}\n"
    "sink: {dialect: postgres, url: none, create: true}\n"
    "transforms:\n"
    "  - sql: ";

static const char ORDINARY[] =
    "{\"b\":true,\"i\":7,\"n\":-3,\"f\":1.5,\"d\":12.50,\"s\":\"h\xc3\xa9 1\",\"raw\":\"AP8=\","
    "\"day\":\"2020-02-29\",\"clock\":\"23:59:59.5\",\"at\":\"2020-03-27T23:53:37.91Z\","
    "\"id\":\"123e4567-e89b-12d3-a456-426614174000\",\"j\":{\"a\":[1,\"x\"]},\"a\":{\"b\":\"c\"},"
    "\"items\":[1,null],\"tags\":{\"k\":\"v\"},\"price\":2.5,\"name\":\"Ann\"}";
static const char LEAST[] =
    "{\"b\":false,\"i\":-2147483648,\"n\":-9223372036854775808,\"f\":1.7e308,\"d\":-1e-300,"
    "\"s\":\"\",\"raw\":\"\",\"day\":\"infinity\",\"clock\":\"24:00:00\",\"at\":\"-infinity\","
    "\"j\":null,\"items\":[],\"tags\":{}}";
static const char GREATEST[] =
    "{\"i\":2147483647,\"n\":9223372036854775807,\"f\":-0.0,\"d\":9e300,\"s\":\"-1e5\","
    "\"day\":\"-290000-01-01\",\"clock\":\"00:00\",\"at\":\"+290000-12-31T23:59:59.999999\"}";
static const char *const RECORDS[] = {"{}", ORDINARY, LEAST, GREATEST};

static const struct source *spec_with(struct compilation *c, const char *sql)
{
    struct ks_buffer text = {0};
    if (!strcasestr(sql, "select"))
        sql = ks_format(&c->arena, "SELECT %s AS x", sql);
    ks_puts(&text, SPEC);
    ks_json_quote(&text, sql, strlen(sql));
    return fuzz_source(c, ks_buffer_finish(&text, &c->arena));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pipeline p = {0};
    if (pipeline_plan(&p, spec_with(&p.c, ks_strndup(&p.c.arena, data, size)), "", "")) {
        struct runner runner;
        pipeline_load(&p);
        runner_open(&runner, p.module->program);
        for (size_t i = 0; i < KS_COUNT(RECORDS); i++) {
            const ks_u8 *body = (const ks_u8 *)RECORDS[i];
            runner_run_body(&runner, (struct ks_cursor){body, body + strlen(RECORDS[i])});
        }
        runner_close(&runner);
    }
    pipeline_finish(&p);
    return 0;
}
