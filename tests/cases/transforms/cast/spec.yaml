source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - cast: {id: int16, price: string, raw: string, at: int64, code: "decimal(5,2)"}
  - cast: {spec: "flag:boolean, seen:string"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: skip
