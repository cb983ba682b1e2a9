embedded_files += [
  'migrations/postgres/0001_catalogue.sql',
  'migrations/postgres/0002_detail.sql',
  'migrations/postgres/0003_history.sql',
  'migrations/postgres/0004_requests.sql',
  'migrations/postgres/0005_verdicts.sql',
  'migrations/postgres/0006_calls.sql',
  'migrations/sqlite/0001_catalogue.sql',
  'migrations/sqlite/0002_detail.sql',
  'migrations/sqlite/0003_history.sql',
  'migrations/sqlite/0004_requests.sql',
  'migrations/sqlite/0005_verdicts.sql',
  'migrations/sqlite/0006_calls.sql',
]
