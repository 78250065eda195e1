# The fields as the errors of `misses` spell them.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int64, ssn: string, phone: string, doc: json, tags: "map<string>"}
transforms:
  - replace_field: {exclude: ssn}
  - mask_field: [phone, doc, tags]
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
