CREATE TABLE public."KSPEC_OFFSETS" (
    "GROUP_ID" text NOT NULL,
    "TOPIC" text NOT NULL,
    "PARTITION" numeric NOT NULL,
    "NEXT_OFFSET" numeric NOT NULL,
    "LEADER_EPOCH" numeric NOT NULL,
    "OWNER_EPOCH" numeric NOT NULL,
    "CLUSTER_ID" text,
    "TOPIC_ID" text,
    "FORMAT_VERSION" numeric NOT NULL
);
COMMENT ON COLUMN public."KSPEC_OFFSETS"."GROUP_ID" IS 'VARCHAR2(255 CHAR)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."TOPIC" IS 'VARCHAR2(255 CHAR)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."PARTITION" IS 'NUMBER(19)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."NEXT_OFFSET" IS 'NUMBER(19)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."LEADER_EPOCH" IS 'NUMBER(19)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."OWNER_EPOCH" IS 'NUMBER(19)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."CLUSTER_ID" IS 'VARCHAR2(255 CHAR)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."TOPIC_ID" IS 'VARCHAR2(255 CHAR)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."FORMAT_VERSION" IS 'NUMBER(19)';
CREATE TABLE public."orders; with a name that is escaped é 20260101" (
    id numeric
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260101".id IS 'NUMBER(19)';
CREATE TABLE public."orders; with a name that is escaped é 20260102" (
    id numeric
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260102".id IS 'NUMBER(19)';
CREATE TABLE public."orders; with a name that is escaped é 20260103" (
    id numeric
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260103".id IS 'NUMBER(19)';
INSERT INTO public."KSPEC_OFFSETS" ("GROUP_ID", "TOPIC", "PARTITION", "NEXT_OFFSET", "LEADER_EPOCH", "OWNER_EPOCH", "CLUSTER_ID", "TOPIC_ID", "FORMAT_VERSION") VALUES ('kspec-orders', 'orders-2026', 0, 3, 0, 1, 'KKbovPtgTr-l9h6lGmhugg', 'D32OE8K2TDSYzSZBA7s4hg;sink=oracle;to=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%20*;partitions=1;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260101;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A', 2);
INSERT INTO public."KSPEC_OFFSETS" ("GROUP_ID", "TOPIC", "PARTITION", "NEXT_OFFSET", "LEADER_EPOCH", "OWNER_EPOCH", "CLUSTER_ID", "TOPIC_ID", "FORMAT_VERSION") VALUES ('kspec-orders', 'orders-2026;1', 0, 0, 0, 1, NULL, '9%2020260102;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260103', 2);
INSERT INTO public."orders; with a name that is escaped é 20260101" (id) VALUES (0);
INSERT INTO public."orders; with a name that is escaped é 20260102" (id) VALUES (1);
INSERT INTO public."orders; with a name that is escaped é 20260103" (id) VALUES (2);
ALTER TABLE ONLY public."KSPEC_OFFSETS"
    ADD CONSTRAINT "KSPEC_OFFSETS_pkey" PRIMARY KEY ("GROUP_ID", "TOPIC", "PARTITION");
