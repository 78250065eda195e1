/* Decodes Avro with avro-c, as the reference that generated code is compared with.
 *
 * Standard input is a schema on one line, then one body a line, in hex. Each body gives a line
 * of JSON: "refused", or the value with nothing lost. Strings, bytes and map keys are in hex,
 * floats are C's %a, a record is a list, a map a list of pairs, and a union [branch, value]. */
#include <avro.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_value(avro_value_t *value);

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "avro-c: %s\n", avro_strerror());
        exit(1);
    }
}

static void print_hex(const void *bytes, size_t size)
{
    putchar('"');
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)bytes)[i]);
    putchar('"');
}

static void print_children(avro_value_t *value, bool with_keys)
{
    size_t count;
    check(avro_value_get_size(value, &count));
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        avro_value_t child;
        const char *key;
        check(avro_value_get_by_index(value, i, &child, &key));
        if (i > 0)
            putchar(',');
        if (with_keys) {
            putchar('[');
            print_hex(key, strlen(key));
            putchar(',');
        }
        print_value(&child);
        if (with_keys)
            putchar(']');
    }
    putchar(']');
}

static void print_union(avro_value_t *value)
{
    int index;
    avro_value_t branch;
    check(avro_value_get_discriminant(value, &index));
    check(avro_value_get_current_branch(value, &branch));
    printf("[%d,", index);
    print_value(&branch);
    putchar(']');
}

static void print_value(avro_value_t *value)
{
    int small = 0;
    int64_t large = 0;
    float single = 0;
    double real = 0;
    const char *text = "";
    const void *bytes = "";
    size_t size = 0;

    switch (avro_value_get_type(value)) {
    case AVRO_BOOLEAN:
        check(avro_value_get_boolean(value, &small));
        fputs(small ? "true" : "false", stdout);
        break;
    case AVRO_INT32:
        check(avro_value_get_int(value, &small));
        printf("%d", small);
        break;
    case AVRO_ENUM:
        check(avro_value_get_enum(value, &small));
        printf("%d", small);
        break;
    case AVRO_INT64:
        check(avro_value_get_long(value, &large));
        printf("%" PRId64, large);
        break;
    case AVRO_FLOAT:
        check(avro_value_get_float(value, &single));
        printf("\"%a\"", (double)single);
        break;
    case AVRO_DOUBLE:
        check(avro_value_get_double(value, &real));
        printf("\"%a\"", real);
        break;
    case AVRO_STRING:
        check(avro_value_get_string(value, &text, &size));
        print_hex(text, size - 1); /* The size counts the NUL. */
        break;
    case AVRO_BYTES:
        check(avro_value_get_bytes(value, &bytes, &size));
        print_hex(bytes, size);
        break;
    case AVRO_FIXED:
        check(avro_value_get_fixed(value, &bytes, &size));
        print_hex(bytes, size);
        break;
    case AVRO_RECORD:
    case AVRO_ARRAY:
        print_children(value, false);
        break;
    case AVRO_MAP:
        print_children(value, true);
        break;
    case AVRO_UNION:
        print_union(value);
        break;
    default:
        fputs("null", stdout);
    }
}

/* Returns the number of bytes, which replace the digits. */
static size_t decode_hex(char *line)
{
    size_t size = strcspn(line, "\n") / 2;
    for (size_t i = 0; i < size; i++)
        line[i] = (char)strtol((char[]){line[2 * i], line[2 * i + 1], '\0'}, NULL, 16);
    return size;
}

static void decode(avro_value_iface_t *class, const char *body, size_t size)
{
    avro_value_t value;
    check(avro_generic_value_new(class, &value));
    avro_reader_t reader = avro_reader_memory(body, (int64_t)size);
    bool whole = avro_value_read(reader, &value) == 0 && avro_skip(reader, 1) != 0;
    if (whole)
        print_value(&value);
    puts(whole ? "" : "\"refused\"");
    avro_reader_free(reader);
    avro_value_decref(&value);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stdin);
    avro_schema_t schema;
    check(avro_schema_from_json_length(line, length < 0 ? 0 : (size_t)length, &schema));
    avro_value_iface_t *class = avro_generic_class_from_schema(schema);
    check(class == NULL);

    while (getline(&line, &capacity, stdin) >= 0)
        decode(class, line, decode_hex(line));

    avro_value_iface_decref(class);
    avro_schema_decref(schema);
    free(line);
    return 0;
}
