CREATE TABLE t ("order" bigint, event text);
INSERT INTO t VALUES (7, 'placed'), (7, 'paid'), (7, 'sent'), (8, 'placed');
