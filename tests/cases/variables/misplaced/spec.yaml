# Nowhere is a variable taken for text.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32, name: string}
transforms:
  - keep_if: name = '${NAME'
  - keep_if: name = '${topic}'
  - keep_if: name = ${NAME}
  - keep_if: '"${FIELD}" = 1'
  - keep_if: $headers['${HEADER}'] = 'a'
  - keep_if: now() > now() - INTERVAL '${AGE} days'
  - sql: SELECT id AS `${COLUMN}` FROM t
  - sql: INSERT INTO ${PREFIX}orders SELECT id FROM t
  - regex_router: {regex: "${PREFIX}(.*)", replacement: $1}
  - regex_router: {regex: (.*), replacement: "${PREFIX}$1"}
  - timestamp_router: {topic_format: "${PREFIX}${topic}"}
  - insert_field: {static_field: "${FIELD}", static_value: a}
  - replace_field: {renames: {id: "${FIELD}"}}
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
