CREATE TABLE public."KSPEC_OFFSETS" (
    "GROUP_ID" text NOT NULL,
    "TOPIC" text NOT NULL,
    "PARTITION" bigint NOT NULL,
    "NEXT_OFFSET" bigint,
    "LEADER_EPOCH" bigint,
    "OWNER_EPOCH" bigint,
    "CLUSTER_ID" text,
    "TOPIC_ID" text,
    "FORMAT_VERSION" bigint
);
COMMENT ON COLUMN public."KSPEC_OFFSETS"."GROUP_ID" IS 'NVARCHAR(255)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."TOPIC" IS 'NVARCHAR(255)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."PARTITION" IS 'BIGINT';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."NEXT_OFFSET" IS 'BIGINT';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."LEADER_EPOCH" IS 'BIGINT';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."OWNER_EPOCH" IS 'BIGINT';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."CLUSTER_ID" IS 'NVARCHAR(255)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."TOPIC_ID" IS 'NVARCHAR(255)';
COMMENT ON COLUMN public."KSPEC_OFFSETS"."FORMAT_VERSION" IS 'BIGINT';
CREATE TABLE public."orders; with a name that is escaped é 20260101" (
    id bigint
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260101".id IS 'BIGINT';
CREATE TABLE public."orders; with a name that is escaped é 20260102" (
    id bigint
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260102".id IS 'BIGINT';
CREATE TABLE public."orders; with a name that is escaped é 20260103" (
    id bigint
);
COMMENT ON COLUMN public."orders; with a name that is escaped é 20260103".id IS 'BIGINT';
INSERT INTO public."KSPEC_OFFSETS" ("GROUP_ID", "TOPIC", "PARTITION", "NEXT_OFFSET", "LEADER_EPOCH", "OWNER_EPOCH", "CLUSTER_ID", "TOPIC_ID", "FORMAT_VERSION") VALUES ('kspec-orders', 'orders-2026', 0, 3, 0, 1, 'KKbovPtgTr-l9h6lGmhugg', 'otxygFqRTMivpGzCr1d5pw;sink=netezza;to=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%20*;partitions=1;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260101;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%', 2);
INSERT INTO public."KSPEC_OFFSETS" ("GROUP_ID", "TOPIC", "PARTITION", "NEXT_OFFSET", "LEADER_EPOCH", "OWNER_EPOCH", "CLUSTER_ID", "TOPIC_ID", "FORMAT_VERSION") VALUES ('kspec-orders', 'orders-2026;1', 0, 0, 0, 1, NULL, 'A9%2020260102;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260103', 2);
INSERT INTO public."orders; with a name that is escaped é 20260101" (id) VALUES (0);
INSERT INTO public."orders; with a name that is escaped é 20260102" (id) VALUES (1);
INSERT INTO public."orders; with a name that is escaped é 20260103" (id) VALUES (2);
ALTER TABLE ONLY public."KSPEC_OFFSETS"
    ADD CONSTRAINT "KSPEC_OFFSETS_pkey" PRIMARY KEY ("GROUP_ID", "TOPIC", "PARTITION");
