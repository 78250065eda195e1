/* Times four ways from a JSON transaction to a binary COPY row of four of its fields: the generated
 * code under cc and under libtcc, jansson, and simdjson. See extract.py.
 *
 * Usage: extract CODE RECORDS ROWS ROUNDS */
#include "tests/bench/extract.h"

#include <jansson.h>

#include "tests/bench/contest.h"

static void put_word(struct ks_buffer *out, const void *word)
{
    uint64_t bits;
    memcpy(&bits, word, sizeof bits);
    bits = htobe64(bits);
    put_cell(out, &bits, sizeof bits);
}

static int put_row(struct ks_buffer *out, const struct extracted *row)
{
    uint16_t columns = htobe16(4);
    memcpy(ks_buffer_room(out, sizeof columns), &columns, sizeof columns);
    out->at += sizeof columns;
    put_word(out, &row->time);
    put_word(out, &row->cost);
    put_cell(out, row->customer, (int32_t)row->customer_size);
    put_cell(out, row->city ? row->city : "", row->city ? (int32_t)row->city_size : -1);
    return 1;
}

static int run_simdjson(struct ks_record *rec)
{
    struct extracted row;
    return extract_with_simdjson((const char *)rec->value.p, rec->value.size, &row) &&
           put_row(&rec->out, &row);
}

static int run_jansson(struct ks_record *rec)
{
    json_t *record = json_loadb((const char *)rec->value.p, rec->value.size, 0, NULL);
    const json_t *customer = json_object_get(record, "CUST_ID");
    const json_t *city = json_object_get(json_object_get(record, "LOCATION"), "CITY");
    struct extracted row = {
        .time = json_integer_value(json_object_get(record, "TXN_TS")),
        .cost = json_number_value(json_object_get(record, "COST")),
        .customer = json_string_value(customer),
        .city = json_string_value(city),
        .customer_size = json_string_length(customer),
        .city_size = json_string_length(city),
    };
    int written = row.customer && put_row(&rec->out, &row);
    json_decref(record);
    return written;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: extract CODE RECORDS ROWS ROUNDS");
    const struct contender contenders[] = {
        {"jansson", run_jansson},
        {"simdjson", run_simdjson},
        generated("cc", backend_native, argv[1]),
        generated("tcc", backend_jit, argv[1]),
    };
    hold_contest(contenders, KS_COUNT(contenders), argv + 2);
    return 0;
}
