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
CREATE TABLE public."orders; with a name that is escaped é 20260101" (
    id bigint
);
CREATE TABLE public."orders; with a name that is escaped é 20260102" (
    id bigint
);
CREATE TABLE public."orders; with a name that is escaped é 20260103" (
    id bigint
);
INSERT INTO public.kspec_offsets (group_id, topic, partition, next_offset, leader_epoch, owner_epoch, cluster_id, topic_id, updated_at, format_version) VALUES ('kspec-orders', 'orders-2026', 0, 3, 0, 1, 'KKbovPtgTr-l9h6lGmhugg', 'qPHylbq4Stm6ZYYOlomRvQ;sink=postgres;to=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%20*;partitions=1;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260101;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260102;filled=orders%3B%20with%20a%20name%20that%20is%20escaped%20%C3%A9%2020260103', '2026-12-30 00:04:55.786002+00', 2);
INSERT INTO public."orders; with a name that is escaped é 20260101" (id) VALUES (0);
INSERT INTO public."orders; with a name that is escaped é 20260102" (id) VALUES (1);
INSERT INTO public."orders; with a name that is escaped é 20260103" (id) VALUES (2);
ALTER TABLE ONLY public.kspec_offsets
    ADD CONSTRAINT kspec_offsets_pkey PRIMARY KEY (group_id, topic, partition);
