name: orders
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: ${TOPIC}
  group: ${GROUP:-kspec-orders}
  key: string
  value: avro
transforms:
  - sql: >
      SELECT id, total.cents AS cents, mood, $key AS sender, $timestamp AS sent,
        $headers.trace AS trace, $partition AS part, $offset AS place
      FROM orders
sink: {dialect: postgres, url: "${DATABASE_URL}", table: orders}
errors: {action: dead_letter, table: orders_rejected}
tests:
  - name: a domain in the locked table sets the limit
    given:
      - value: {id: 1, total: {cents: 5}, mood: glad}
      - value: {id: 2, total: {cents: 40000}, mood: glad}
    expect:
      - row: {id: 1, cents: 5}
      - op: error
