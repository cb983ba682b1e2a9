ingest_sources += files(
  'held_work.c',
  'intel_clock.c',
  'intel_grain.c',
  'intel_measure.c',
  'lines.c',
  'u_trace.c',
  'u_trace_csv.c',
  'u_trace_frames.c',
  'u_trace_json.c',
  'u_trace_pairs.c',
  'u_trace_text.c',
)
