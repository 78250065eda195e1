enum kspec_verdict kspec_open(struct kspec_sink *sink)
{
    return KSPEC_ACCEPT;
}

enum kspec_verdict kspec_write(struct kspec_sink *sink, const struct kspec_record *record)
{
    return KSPEC_ACCEPT;
}

enum kspec_verdict kspec_flush(struct kspec_sink *sink)
{
    return KSPEC_ACCEPT;
}

void kspec_close(struct kspec_sink *sink)
{
}
