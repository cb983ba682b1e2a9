ingest_sources += files(
  'renderdoc.c',
)
