source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      {bytes: string, chars: string, units: string, raw: bytes, small: int64, money: "decimal(20,4)",
       wide: "decimal(60,20)", flag: boolean, real: float64, day: date, second: timestamp,
       milli: timestamp, clock: time, list: array<int32>}
sink:
  dialect: oracle
  url: ${ODBC_URL}
  columns:
    bytes: varchar2(3)
    chars: VARCHAR2 (3 char)
    units: nvarchar2(3)
    raw: raw(2)
    small: number(2)
    money: decimal(5, 2)
    second: date
    milli: timestamp(3) with time zone
errors: skip
