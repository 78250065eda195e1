# $${ is a plain ${ in a template too.
source: {brokers: "${KAFKA_BROKERS}", topics: t, key: string, value: json}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: {set: "$${a} $key STRING x$${b}"}
