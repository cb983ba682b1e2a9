ingest_sources += files(
  'gfxrecon.c',
  'gfxrecon_json.c',
  'gfxrecon_text.c',
  'google_benchmark.c',
  'lines.c',
  'scenes.c',
)
