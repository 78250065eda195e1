# The code grows with the number of conditions, not with their combinations.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - {mask_field: {fields: f0}, when: id = 0}
  - {mask_field: {fields: f1}, when: id = 1}
  - {mask_field: {fields: f2}, when: id = 2}
  - {mask_field: {fields: f3}, when: id = 3}
  - {mask_field: {fields: f4}, when: id = 4}
  - {mask_field: {fields: f5}, when: id = 5}
  - {mask_field: {fields: f6}, when: id = 6}
  - {mask_field: {fields: f7}, when: id = 7}
  - {mask_field: {fields: f8}, when: id = 8}
  - {mask_field: {fields: f9}, when: id = 9}
  - {mask_field: {fields: f10}, when: id = 10}
  - {mask_field: {fields: f11}, when: id = 11}
  - {mask_field: {fields: f12}, when: id = 12}
  - {mask_field: {fields: f13}, when: id = 13}
  - {mask_field: {fields: f14}, when: id = 14}
  - {mask_field: {fields: f15}, when: id = 15}
  - {mask_field: {fields: f16}, when: id = 16}
  - {mask_field: {fields: f17}, when: id = 17}
  - {mask_field: {fields: f18}, when: id = 18}
  - {mask_field: {fields: f19}, when: id = 19}
  - {mask_field: {fields: f20}, when: id = 20}
  - {mask_field: {fields: f21}, when: id = 21}
  - {mask_field: {fields: f22}, when: id = 22}
  - {mask_field: {fields: f23}, when: id = 23}
sink: {dialect: postgres, url: "${DATABASE_URL}", payload: true}
