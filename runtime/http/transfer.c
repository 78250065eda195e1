#include "runtime/http/transfer.h"

static size_t collect(const char *bytes, size_t size, size_t count, void *context)
{
    struct ks_transfer *transfer = context;
    if (ks_buffer_size(&transfer->reply) + size * count > transfer->longest_reply)
        return 0;
    ks_put(&transfer->reply, bytes, size * count);
    return size * count;
}

static int is_abandoned(void *flag, curl_off_t down_total, curl_off_t down, curl_off_t up_total,
                        curl_off_t up)
{
    (void)down_total, (void)down, (void)up_total, (void)up;
    return *(const atomic_bool *)flag;
}

void ks_transfer_open(struct ks_transfer *transfer, size_t longest_reply,
                      const atomic_bool *abandoned)
{
    CURL *curl = curl_easy_init();
    *transfer = (struct ks_transfer){curl, .longest_reply = longest_reply};
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "kspec");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    if (!abandoned)
        return;
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_abandoned);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, abandoned);
}

void ks_transfer_close(struct ks_transfer *transfer)
{
    curl_easy_cleanup(transfer->curl);
    ks_buffer_free(&transfer->reply);
}

long ks_transfer_status(const struct ks_transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

char *ks_curl_keep(struct ks_arena *arena, char *text)
{
    char *copy = text ? ks_strdup(arena, text) : NULL;
    curl_free(text);
    return copy;
}

char *ks_url_part(struct ks_arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    return ks_curl_keep(arena, text);
}
