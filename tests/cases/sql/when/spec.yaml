# A condition on the topic is settled at compile time; any other, for each record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      email: string
      vip: boolean
transforms:
  - mask_field: {fields: email, replacement: hidden}
    when: vip IS TRUE
  - replace_field: {exclude: vip}
    when: matches($topic, 't.*') AND $topic IN ('s', 't')
  - sql: SELECT *, id + 1 AS next
    when: id = 2
sink:
  dialect: postgres
  url: ${DATABASE_URL}
