/** The parts of data that present/report/ writes. docs/schema.md says what their columns mean. */
declare namespace Data {
  type Cell = string | number | null;
  /** A row of a command's answer, which is shown as it is. */
  type Cells = { [column: string]: Cell };

  type Table<Row = Cells> = {
    rows: Row[];
    columns: string[];
    /** Of the columns that have one, as numbers.js takes them. */
    units: { [column: string]: string | undefined };
    /** Columns that are not for people. */
    hidden: string[];
    notes: string[];
    warnings: string[];
    /** How many more rows a limit has left out. */
    omitted: number;
  };

  type Notation = {
    unit: string; only_whole: number; only_negative: number; below: number | null;
    format: string; divisor: number; offset: number;
  };
  type Setup = {
    id: number; device: string; workload: string; workload_version: string; variant: string;
    mode: string;
  };
  type Build = { id: number; branch: string; build: string };
  type SeriesName = { setup_id: number; branch: string; metric: string };

  type Event = {
    id: number; device: string; workload: string | null; branch: string; previous_build: string;
    between: string | null; build: string; metric: string; percent: number | null;
    direction: string; state: string; undone_by: string | null; culprit: string | null;
    shader: string | null; note: string | null; bug: string | null; scope: string;
    evidence: string | null; first_frame: number | null;
  };
  /** Events that have one cause. `id` lists them, and the figures are those of `shown_id`. */
  type Cause = Omit<Event, "id"> & { id: string; shown_id: number };
  type Change = {
    previous_build_id: number; build_id: number; unit: string; base_value: number; value: number;
    percent: number | null; direction: string;
  };
  type Step = Change & {
    series_id: number; event_id: number; state: string; undone_build_id: number | null;
  };
  type Move = Change & SeriesName & {
    clarity: number | null; p_value: number | null; share_pct: number | null;
  };
  type MatrixCell = {
    device: string; workload: string; branch: string; build: string; state: string; runs: number;
    failed_runs: number; event_id: number | null; metric: string | null; percent: number | null;
    setup_id: number;
  };

  type Series = {
    series_id: number; branch: string; metric: string; unit: string; better: string;
    function: string | null; program: number | null; shader: string | null;
  };
  type Point = {
    series_id: number; build_id: number; base_build_id: number | null; runs: number;
    value: number; mean: number;
  };
  type ListedSeries = SeriesName & {
    steps: number; percent: number | null; direction: string | null;
  };

  type Run = { id: number; build_id: number; status: string; captured_at: string | null };
  type SetupRun = Run & { has_calls: number; has_work: number; has_trace: number };
  type ListedRun = Run & { setup_id: number; fps: number | null; traces: number };
  type Measurement = { run_id: number; metric: string; unit: string; value: number };
  type PlotPoint = {
    plot: string; curve: string; x: number; x_unit: string; y: number | null; y_unit: string;
  };

  type Owner = {
    engine: string | null; virtual_engine: string | null; process: string | null;
    context: number | null;
  };
  type Site = {
    queue: string; depth: number; kind: string; label: string | null; shader: string | null;
  };
  type Frequency = { metric: string; source: string; time_ns: number; value: number };
  /** `phases` and `items` have five numbers for each; timeline_model.js names them. */
  type Timeline = {
    phases: number[]; owners: Table<Owner>; items: number[]; sites: Table<Site>;
    frequencies: Table<Frequency>; trusted_from: number;
  };

  type ShaderCost = {
    device: string; workload: string; workload_version: string; variant: string; mode: string;
    branch: string; build: string; cpu_ns: number | null; gpu_ns: number | null;
  };
  type Bisection = {
    id: number; setup_id: number; branch: string; good_build: string; bad_build: string;
    commits: number; metric: string; shader: string | null; outcome: string; conclusion: string;
    build: string | null; previous_build: string | null; percent: number | null;
    finished_at: string; build_id: number | null; previous_build_id: number | null;
  };
  type Replay = {
    turn: number; run_id: number; build: string; place: number; percent: number | null;
  };

  /** By the first word of a part's name. The comments give the rest of it. */
  type Parts = {
    /** `title` is null on a server. */
    warehouse: {
      title: string | null; notations: Table<Notation>; setups: Table<Setup>; builds: Table<Build>;
    };
    /** How many causes at most, or 0 for all. */
    regressions: { causes: Table<Cause>; open_steps: Table<SeriesName & { event_id: number }> };
    /** A build, or 0. */
    matrix: { cells: Table<MatrixCell> };
    /** A build, or 0. */
    runs: { runs: Table<ListedRun> };
    series: { series: Table<ListedSeries> };
    bisections: { bisections: Table<Bisection> };
    /** A bisection. */
    bisection: { replays: Table<Replay> };
    /** A setup. Only a file has its measurements here. */
    setup: { runs: Table<SetupRun>; measurements: Table<Measurement> };
    /** A run or 0, and a series or 0. Only a server has these. */
    measurements: { measurements: Table<Measurement> };
    /** A setup. */
    history: { series: Table<Series>; points: Table<Point>; steps: Table<Step> };
    /** An event. */
    event: {
      event: Table<Event>; moves: Table<Move>;
      picture?: Table<{ judged: number; varying: number; changed: number }>;
    };
    /** A run. */
    run: {
      setup: number; facts: Table; calls?: Table; work?: Table; passes?: Table;
      frames?: Table<PlotPoint>; slowest_frames?: Table; engines?: Table; processes?: Table;
      samples?: Table<PlotPoint>; missing?: Table;
    } & (Timeline | { owners?: undefined });
    /** A run, a frame, and a base run or 0. Only a server has these. */
    frame: { costliest: Table };
    /** A setup, a base build and a build. */
    compare: {
      metrics: Table; culprits?: Table; functions?: Table; programs?: Table; shaders?: Table;
      labels?: Table; frames?: Table; curves?: Table<PlotPoint>;
    };
    /** A hash. */
    shader: {
      missing?: Table; source?: Table<{ shader: string; stage: string; source: string | null }>;
      use?: Table; cost?: Table<ShaderCost>; statistics?: Table; steps?: Table;
    };
  };
}
