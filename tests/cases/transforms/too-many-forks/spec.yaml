# Each `when` that changes the columns doubles the plan.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - {insert_field: {static_field: f0, static_value: x}, when: id = 0}
  - {insert_field: {static_field: f1, static_value: x}, when: id = 1}
  - {insert_field: {static_field: f2, static_value: x}, when: id = 2}
  - {insert_field: {static_field: f3, static_value: x}, when: id = 3}
  - {insert_field: {static_field: f4, static_value: x}, when: id = 4}
  - {insert_field: {static_field: f5, static_value: x}, when: id = 5}
  - {insert_field: {static_field: f6, static_value: x}, when: id = 6}
  - {insert_field: {static_field: f7, static_value: x}, when: id = 7}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
