source:
  brokers: localhost:1
  topics: [t]
  key: connect_json
  value:
    format: connect_json
    fields:
      _id: string
      name: string
      visits: int64
      born: timestamp
      owes: decimal(10,2)
      score: float64
      badge: uuid
      tags: array<string>
      home.city: string
transforms: [debezium: {add_fields: collection}, mask_field: {fields: name, replacement: x}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: _id
errors: skip
