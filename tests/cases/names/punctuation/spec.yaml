# Quotes, comment marks, formats, trigraphs and line breaks stay text, in C and in SQL.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - replace_field:
      renames:
        f0: "say \"hi\""
        f1: "it's"
        f2: "*/ end /*"
        f3: "%s%n"
        f4: "what??/"
        f5: "two\nlines"
        f6: "back\\"
  - insert_field: {static_field: literal, static_value: "\"'*/%s??/\n\\"}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  table: "t\"'*/%s??/\n;"
