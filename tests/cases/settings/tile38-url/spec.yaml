source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
sink:
  dialect: tile38
  url: redis://tiles:9851
  commands: {orders: SET fleet event.id POINT 1 2}
