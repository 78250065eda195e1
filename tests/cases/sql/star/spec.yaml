# A computed column replaces the field that it is named after. A flattened name needs no backticks.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      email: string
      place.city: string
transforms:
  - flatten
  - sql: INSERT INTO shop.people-2 SELECT *, lower(email) AS email, upper(place.city) AS town FROM a.b-c;
sink:
  dialect: postgres
  url: ${DATABASE_URL}
