source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      {latin: string, national: string, tiny: int32, amount: "decimal(60,2)", flag: boolean,
       real: float64, day: date, clock: time, list: array<int32>}
sink:
  dialect: netezza
  url: ${ODBC_URL}
  columns: {latin: character varying(3), national: nvarchar(3), tiny: byteint}
errors: skip
