# Without WITHSTRUCTURE, a path cannot go through an array.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT name, ingredients.name AS fieldName, ingredients.sugar AS fieldSugar,
      ingredients.*, calories AS cals FROM pizzas
sink:
  dialect: postgres
  url: ${DATABASE_URL}
