# Pizzas with fewer and renamed fields, inside the array of ingredients too.
name: pizza-projection
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [pizzas]
  value: avro
transforms:
  - sql: >
      SELECT name, ingredients.name AS fieldName, ingredients.sugar AS fieldSugar, ingredients.*,
      calories AS cals FROM pizzas WITHSTRUCTURE
sink:
  dialect: kafka
  topic: ${topic}-slim
  value: avro
tests:
  - name: the structure stays
    given:
      - value:
          name: Pepperoni
          ingredients: [{name: pepperoni, sugar: 12, fat: 4.4}, {name: onions, sugar: 1, fat: 0.4}]
          vegetarian: false
          calories: 98
    expect:
      - table: pizzas-slim
        row:
          value:
            name: Pepperoni
            ingredients:
              - {fieldName: pepperoni, fieldSugar: 12, fat: 4.4}
              - {fieldName: onions, fieldSugar: 1, fat: 0.4}
            cals: 98
