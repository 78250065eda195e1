# No warning: `include` says what is kept, and columns are the declared members anyway.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - keep_if: state = 'open'
  - cast: {id: string}
  - replace_field: {include: [id]}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
