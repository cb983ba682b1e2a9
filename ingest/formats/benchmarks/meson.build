ingest_sources += files(
  'gfxrecon.c',
  'gfxrecon_json.c',
  'gfxrecon_text.c',
  'glmark2_csv.c',
  'glmark2_xml.c',
  'google_benchmark.c',
  'lines.c',
  'scene_runs.c',
  'scenes.c',
  'scenes_text.c',
  'suite.c',
)
