source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: json
transforms:
  - replace_field: {include: [id, name], renames: {name: who}}
  - cast: {id: int32, who: string}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
