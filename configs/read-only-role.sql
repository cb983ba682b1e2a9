-- A role that can read the whole warehouse and change nothing, for dashboards and colleagues.
--
-- Run this as a superuser in the warehouse's database (on the coordinator, if there are shards),
-- after the first ingest. It can be run again. Then give the role a password with
-- "\password framehouse_reader", or grant it to people: GRANT framehouse_reader TO someone.

SELECT 'CREATE ROLE framehouse_reader LOGIN'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'framehouse_reader') \gexec

SELECT current_database() AS database, relnamespace::regnamespace AS schema,
       relowner::regrole AS owner
FROM pg_class WHERE oid = 'framehouse_migrations'::regclass \gset

GRANT CONNECT ON DATABASE :"database" TO framehouse_reader;
GRANT USAGE ON SCHEMA :schema TO framehouse_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA :schema TO framehouse_reader;

-- The same for the tables and views that later releases add.
ALTER DEFAULT PRIVILEGES FOR ROLE :owner IN SCHEMA :schema
    GRANT SELECT ON TABLES TO framehouse_reader;

-- A careless query on `calls` should not keep the lab's server busy for an hour.
ALTER ROLE framehouse_reader IN DATABASE :"database" SET statement_timeout = '5min';
ALTER ROLE framehouse_reader IN DATABASE :"database" SET jit = off;
