CREATE TABLE t (id bigint, ssn text UNIQUE, host inet);
CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS
  $$ BEGIN RAISE 'not %', NEW; END $$;
CREATE TRIGGER complain BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 4) EXECUTE FUNCTION complain();
