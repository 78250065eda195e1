# Hands each order to orders.c. Try it with no server:
#     TOTALS=totals.csv kspec run orders.yaml --input orders.jsonl
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  key: string
  value: {format: avro, schema: order.avsc}
sink:
  dialect: c
  handler: orders.c
errors: skip
