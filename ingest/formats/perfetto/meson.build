ingest_sources += files(
  'perfetto.c',
)
