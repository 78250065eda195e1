source:
  topics: orders
sink:
  dialect: postgres
