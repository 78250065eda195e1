CREATE TABLE t (
    dropped integer,
    shout text GENERATED ALWAYS AS (upper(note)) STORED,
    note text,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    origin text NOT NULL DEFAULT 'kafka'
);
ALTER TABLE t DROP COLUMN dropped;
