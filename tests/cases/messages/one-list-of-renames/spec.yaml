source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: connect_json, schema: key.json}
  value: {format: connect_json, schema: value.json}
transforms:
  - replace_field: {renames: {id: Id, part_no: PartNo}}
  - replace_field: {renames: {id: Id, part_no: PartNo}}
    part: key
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys_from: key
  tombstones: delete
  create: true
