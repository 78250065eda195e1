# Paths go through an array, and a star brings the fields that nothing else names.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT name, ingredients.name AS fieldName, ingredients.sugar AS fieldSugar,
      ingredients.*, calories AS cals FROM pizzas WITHSTRUCTURE
sink:
  dialect: postgres
  url: ${DATABASE_URL}
