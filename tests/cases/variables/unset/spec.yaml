# The program stops before it reads a record, even one that would not need the variable.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32}
transforms:
  - keep_if: id = 1 OR id = '${OTHER}'
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
