# A decimal is read in each of Debezium's modes, but never guessed.
source:
  brokers: localhost:1
  topics: [t]
  value: {format: json, fields: {id: int32, price: 'decimal(10,2)', any: decimal, all: 'array<decimal(4,1)>'}}
transforms: [debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: id
errors: skip
