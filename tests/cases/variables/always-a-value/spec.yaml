# A variable is never SQL, nor expanded again, and takes the type of what it meets.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32, at: timestamp, tags: "map<string>", doc: json}
transforms:
  - keep_if: id >= '${LEAST}' AND at > TIMESTAMP '${SINCE}'
  - insert_field: {static_field: site, static_value: "${SITE:-oslo} $${SITE}"}
  - insert_header: {header: from, value_literal: "${file:note.txt}"}
  - sql: >-
      SELECT '${QUOTES}' AS quotes, '<${file:note.txt}|${UNSET:-${TAG}}|${UNSET:-}>' AS mixed,
      '$${TAG} $TAG' AS plain, id * '${LEAST}' AS product, coalesce(id, '${LEAST}') AS id,
      tags['${TAG}'] AS tag, tags['$${TAG}'] AS odd, doc['${TAG}'] AS member, site,
      matches(site, '${PATTERN}') AS fits, $headers.`from` AS sender FROM t /* '${UNSET}' */
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
