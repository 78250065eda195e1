# Neither a decoder, a cast, a function nor an encoder quotes a hidden value, not even where
# another field takes the blame. `id` is no secret.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, dob: date, pin: string, pay: int64, rate: float64, months: int64}}
transforms:
  - cast: {pin: int16, rate: int32}
  - keep_if: months * pay > 0
  - mask_field: [dob, pin, pay, rate]
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, columns: {id: smallint}}
errors: {action: skip}
