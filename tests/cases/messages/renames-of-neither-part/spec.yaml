source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: csv, fields: {id: int64}}
  value: {format: csv, fields: {id: int64, part_no: int64}}
transforms:
  - replace_field: {renames: {id: Id, partno: PartNo}}
  - replace_field: {renames: {id: Id, partno: PartNo}}
    part: key
sink:
  dialect: postgres
  url: ${DATABASE_URL}
