ingest_sources += files(
  'gfxrecon.c',
  'google_benchmark.c',
  'scenes.c',
)
