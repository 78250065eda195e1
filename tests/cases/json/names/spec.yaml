# Any order, escapes and spacing. The records in hex are, in turn: names with escapes; a BOM and
# CRLF; id twice; id twice, once escaped; a key that is not read, twice; and a raw line break in a
# name.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      a_long_name_1_with_one_ending: int32
      a_long_name_2_with_one_ending: int32
      '`e.mail`': string
      "two\nlines": int32
      'say "%s" */': int32
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
