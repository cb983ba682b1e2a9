ingest_sources += files(
  'intel_measure.c',
  'u_trace.c',
)
