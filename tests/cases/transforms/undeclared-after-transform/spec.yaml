# No record still has `state`.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - cast: {id: string}
  - keep_if: state = 'open'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
