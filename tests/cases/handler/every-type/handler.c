#include <stdio.h>

enum kspec_verdict kspec_open(struct kspec_sink *sink)
{
    return KSPEC_ACCEPT;
}

enum kspec_verdict kspec_write(struct kspec_sink *sink, const struct kspec_record *record)
{
    const struct kspec_value *v = record->value;
    if (v)
        printf("%s %d %d %g %s %ld %s=%d %s %ld %zu %s\n", record->topic.data, v->flag, v->tiny,
               v->ratio, v->price->data, *v->counts.items[1], v->tags.items[0].key.data,
               v->tags.items[0].value, v->chain.data, v->placed_at, v->blob.size, v->the_int.data);
    return KSPEC_ACCEPT;
}

enum kspec_verdict kspec_flush(struct kspec_sink *sink)
{
    return fflush(stdout) == 0 ? KSPEC_ACCEPT : KSPEC_RETRY;
}

void kspec_close(struct kspec_sink *sink)
{
}
