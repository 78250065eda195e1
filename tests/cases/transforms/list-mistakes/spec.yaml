source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: string
transforms:
  - flaten
  - org.apache.kafka.connect.transforms.MaskField$Value
  - Filter
  - flatten:
    delimiter: _
  - hoist_field: a
    cast: int64
  - part: key
  - hoist_field: {field: a, part: key}
  - timestamp_router:
    part: key
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
