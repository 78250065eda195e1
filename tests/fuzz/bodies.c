/* Makes seeds: reads an input of spec_fuzz.c, and prints its records' values as bodies, in hex. */
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/registry/framing.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pipeline.h"

static void print_bodies(struct pipeline *p, struct ks_cursor lines)
{
    struct ks_framing *framing = ks_framing_open(p->plan.spec->settings, false, NULL);
    struct ks_frame frame;
    struct ks_error error;

    for (struct ks_message message; pipeline_sample(p, &lines, &message);) {
        if (message.value.null || ks_unframe(framing, &message, &frame, &error) || frame.body.null)
            continue;
        struct ks_buffer hex = {0};
        ks_hex_encode(&hex, frame.body.p, frame.body.size);
        printf("%s ", ks_buffer_finish(&hex, &p->c.arena));
    }
    ks_framing_close(framing);
}

/* One line for each file. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct pipeline p = {0};
        struct ks_buffer text = {0};
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file, "cannot read %s\n", argv[i]);
        for (int byte; (byte = getc(file)) != EOF;)
            ks_putc(&text, byte);
        fclose(file);
        REQUIRE(text.start, "%s is empty\n", argv[i]);

        struct ks_cursor input = {text.start, text.at};
        const struct source *spec = fuzz_file(&p.c, &input);
        const struct source *value = fuzz_file(&p.c, &input);
        if (pipeline_plan(&p, spec, value->text, fuzz_file(&p.c, &input)->text))
            print_bodies(&p, input);
        putchar('\n');
        pipeline_finish(&p);
        ks_buffer_free(&text);
    }
    return 0;
}
