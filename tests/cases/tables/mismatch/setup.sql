CREATE TABLE t (
    id bigint GENERATED ALWAYS AS (1) STORED, username text NOT NULL, at bigint, doc jsonb,
    owner text NOT NULL
);
