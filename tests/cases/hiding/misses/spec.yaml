# Each of these would leave a secret where it is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int64, ssn: string, customer.card: string, doc: json, tags: "map<string>"}
transforms:
  - replace_field: {exclude: SSN}
  - mask_field: [phone, customer.cart, doc.pin, tags.pin]
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
