CREATE TYPE public.mood AS ENUM (
    'glad'
);
CREATE DOMAIN public.small AS smallint;
CREATE TABLE public.kspec_offsets (
    group_id text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    leader_epoch integer NOT NULL,
    owner_epoch bigint NOT NULL,
    cluster_id text,
    topic_id text,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    format_version smallint NOT NULL
);
CREATE TABLE public.orders (
    serial bigint NOT NULL,
    id bigint NOT NULL,
    cents public.small NOT NULL,
    mood public.mood,
    sender text,
    sent timestamp without time zone,
    trace text,
    part integer,
    place bigint,
    doubled bigint GENERATED ALWAYS AS ((id * 2)) STORED,
    CONSTRAINT positive CHECK (((cents)::smallint > 0))
);
CREATE TABLE public.orders_rejected (
    topic text NOT NULL,
    partition integer NOT NULL,
    "offset" bigint NOT NULL,
    "timestamp" timestamp with time zone,
    key bytea,
    value bytea,
    headers jsonb NOT NULL,
    stage text NOT NULL,
    error text NOT NULL,
    group_id text NOT NULL,
    id bigint NOT NULL,
    format_version smallint NOT NULL
);
ALTER TABLE public.orders_rejected ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.orders_rejected_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.orders ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.orders_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.kspec_offsets (group_id, topic, partition, next_offset, leader_epoch, owner_epoch, cluster_id, topic_id, updated_at, format_version) VALUES ('kspec-orders', 'orders-2026', 0, 3, 0, 1, 'wIVmwz5kRPm_TEreKsdKtw', 'kw9WzVTPQbuXsAw0hwsN9w', '2026-12-25 14:59:44.458082+00', 1);
INSERT INTO public.kspec_offsets (group_id, topic, partition, next_offset, leader_epoch, owner_epoch, cluster_id, topic_id, updated_at, format_version) VALUES ('kspec-orders', 'orders-2026', 1, 1, 0, 1, 'wIVmwz5kRPm_TEreKsdKtw', 'kw9WzVTPQbuXsAw0hwsN9w', '2026-12-25 14:59:44.458082+00', 1);
INSERT INTO public.orders (serial, id, cents, mood, sender, sent, trace, part, place) OVERRIDING SYSTEM VALUE VALUES (5, 1, 5, 'glad', 'ann', '2026-12-25 12:00:00.123', NULL, 0, 0);
INSERT INTO public.orders_rejected (topic, partition, "offset", "timestamp", key, value, headers, stage, error, group_id, id, format_version) OVERRIDING SYSTEM VALUE VALUES ('orders-2026', 0, 1, '2026-12-25 12:00:00.123+00', '\x62c3b6', '\x0000000066040908676c6164', '[{"name": "raw", "value_hex": "00ff"}, {"name": "empty", "value": null}, {"name": "trace", "value": "é-1"}]', 'write', 'new row for relation "orders" violates check constraint "positive" (SQLSTATE 23514)', 'kspec-orders', 1, 1);
INSERT INTO public.orders_rejected (topic, partition, "offset", "timestamp", key, value, headers, stage, error, group_id, id, format_version) OVERRIDING SYSTEM VALUE VALUES ('orders-2026', 0, 2, '2026-12-25 12:00:00.123+00', NULL, '\x67617262616765', '[]', 'value', 'field $value: it does not start with a schema id, as avro does; the bytes look like text: set source.value to string', 'kspec-orders', 2, 1);
INSERT INTO public.orders_rejected (topic, partition, "offset", "timestamp", key, value, headers, stage, error, group_id, id, format_version) OVERRIDING SYSTEM VALUE VALUES ('orders-2026', 1, 0, '2026-12-25 12:00:00.124+00', NULL, '\x0000000066060008676c6164', '[]', 'write', 'new row for relation "orders" violates check constraint "positive" (SQLSTATE 23514)', 'kspec-orders', 3, 1);
SELECT pg_catalog.setval('public.orders_rejected_id_seq', 3, true);
SELECT pg_catalog.setval('public.orders_serial_seq', 5, true);
ALTER TABLE ONLY public.kspec_offsets
    ADD CONSTRAINT kspec_offsets_pkey PRIMARY KEY (group_id, topic, partition);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_part_place_key UNIQUE (part, place);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders_rejected
    ADD CONSTRAINT orders_rejected_pkey PRIMARY KEY (id);
