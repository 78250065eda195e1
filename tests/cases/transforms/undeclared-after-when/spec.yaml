# The filter would see `state` only in the records that the cast passes over.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - cast: {id: string}
    when: id > 5
  - keep_if: state = 'open'
  - cast: {id: string}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
