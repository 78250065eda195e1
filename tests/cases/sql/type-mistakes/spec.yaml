# Each error points inside the expression.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      name: string
      at: timestamp
      tags: array<string>
transforms:
  - keep_if: id
  - keep_if: name > 5
  - keep_if: at > 'yesterday'
  - keep_if: name = NULL
  - keep_if: upper(id) = 'A' OR name + 1 = 2
  - keep_if: matches(name, 'a(')
  - keep_if: date_trunc('decade', at) < at - at
  - keep_if: CAST(at AS bigint) > CAST(300 AS int8)
  - keep_if: coalesce(id, name) IS NULL OR has('id') OR id[0] = 1
  - sql: SELECT name.*, tags = tags AS same
sink:
  dialect: postgres
  url: ${DATABASE_URL}
