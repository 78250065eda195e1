# Both outcomes of a `when` keep the members that the other transform carries.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64, ssn: string, lines: "array<struct<sku string>>"}}
transforms:
  - replace_field: {renames: {id: number}}
  - mask_field: ssn
    when: (number > 1) IS TRUE
sink: {dialect: kafka, topic: out, value: json}
