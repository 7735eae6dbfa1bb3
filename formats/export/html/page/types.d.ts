// The data that formats/export/html/ writes into the page, and what the scripts make of it.

interface Share { share: number; share_low: number; share_high: number }
interface SampleCounts { total: number; sleep: number; unknown: number; lost: number; damaged: number; polled: number }
interface Durations { exact: number; mean_cycles?: number; min_cycles?: number; p99_cycles?: number; max_cycles?: number; approximate?: boolean }

interface Hotspot extends Share {
  name: string; samples: number; core: number; file?: string; line?: number; address?: number;
  from_polling?: boolean; members?: number;
}
interface CoreReport {
  core: number; cpu?: string; clock_hz?: number; samples: SampleCounts; sleep: Share;
}
interface Handler extends Durations {
  number: number; name: string; exception: string; core: number; count: number; inexact: number; max_depth: number;
  per_s?: number; share?: number; own: Durations; period?: { mean_cycles: number; jitter_cycles: number };
}
interface Task extends Share {
  name: string; core: number; idle: boolean; samples: number; switches?: number; longest_run_cycles?: number;
  longest_out_cycles?: number;
}
interface AccessSite { pc?: number; function?: string; file?: string; line?: number; writes: number; reads: number }
interface Variable {
  name: string; core: number; type: string; address?: number; writes: number; reads: number; polls: number;
  latest_text?: string; min?: number | null; max?: number | null; sites: AccessSite[];
}
interface Counter { event: string; core: number; count: number | null; counted_fraction: number; bound?: string; per_pass?: number; note?: string }
interface Metric { name: string; core: number; figure: string; title?: string; unit?: string }
interface PortText { port: number; core: number; text: string; bytes: number; omitted_bytes: number; breaks: number; binary: boolean }

/** The parts of the JSON report (docs/json.md) that the page shows. */
interface JsonReport {
  target?: string; cpu?: string; probe?: string; input?: string; method?: string; framing?: string;
  start_s?: number; duration_s?: number; gap_s?: number; clock_hz?: number; baud?: number; period_cycles?: number;
  awake: boolean; context?: { name: string };
  samples?: SampleCounts; overflows?: number; intrusion?: { halts: number; halted_s: number };
  cores?: CoreReport[]; functions?: Hotspot[]; unknown?: Hotspot[];
  exceptions?: Handler[]; text?: PortText[]; tasks?: Task[]; variables?: Variable[];
  rtos?: { name: string; core: number; method: string; interrupts: Share }[];
  counted?: string; counters?: Counter[]; metrics?: Metric[];
  counter_units?: { name: string; core: number; counting_s: number; energy?: { joules: number; mean_mw: number; note?: string } }[];
  advice?: { metric: string; core: number; cost: number; advice?: string }[];
  alarms?: { alarm: string; over: number; within: number; undecided: number }[];
}

/** Address, text, file and line in the function itself, then function, file and line of what was inlined there,
 * then the samples and share of each core. Texts are indexes of `strings`. */
type Instruction = number[];

interface PackedTrack {
  core: number; count: number; packed: string;
  /** The width of the bins, in a summarised track; else 0. */
  bin: number;
  rows: { name: string; address?: number; asleep?: boolean }[];
  /** The address and row of each site in turn. A summarised track has none: its sites are rows. */
  sites?: number[];
}
interface PackedLane {
  role: 'gaps' | 'losses' | 'halts' | 'handler' | 'task' | 'variable' | 'counter' | 'text' | 'imported';
  group: string; name: string; core: number; id: number; of_values: boolean; summarised: boolean; count: number; packed: string;
  /** Lengths in cycles, each followed by how many spans had it. */
  lengths?: number[];
}
interface UnitRow { group: string; name: string; lanes: number; spans: number; instants: number; unpaired: number; busy: number; busy_share: number }
interface SpanRow { group: string; unit: string; name: string; count: number; instants: number; unpaired: number; total: number; own: number; least: number; most: number }
interface CallRow { name: string; total_samples: number; own: Share; total: Share }

interface PageData {
  title: string; report: JsonReport; strings: string[];
  elfs: string[]; with_source: boolean;
  warnings: { code: string; message: string; note: boolean; core?: number }[];
  cores: { core: number; load: Share; distinct_pcs: number; samples_per_s: number }[];
  /** Name, start and end. */
  functions: [string, number, number][];
  listings: Record<string, Instruction[]>;
  /** By the index of the file's name, then by line. */
  sources: Record<string, Record<string, string>>;
  /** A stack is its samples, and then its names from the root on. */
  calls?: { core: number; unlisted: number; incomplete: number; stacks: number[][]; functions: CallRow[] }[];
  branches?: { core: number; from: string; to: string; from_address: number; to_address: number; kind: string; count: number; share: number }[];
  imported?: { in_cycles: boolean; length: number; units: UnitRow[]; spans: SpanRow[]; unlisted: number };
  timeline: {
    axis: 'ns' | 'cycles' | 'samples' | 'packets'; begin: number; end: number;
    tracks: PackedTrack[]; lanes: PackedLane[]; lanes_left_out: boolean; notes_left_out: boolean;
  };
}

/** One core's samples, in time order. `rows` are sorted, busiest first. */
interface Track {
  core: number; bin: number; total: number; estimated: boolean;
  rows: { name: string; address?: number; asleep?: boolean; samples: number }[];
  times: Float64Array; rowOf: Uint32Array; counts: Float64Array; addresses: Uint32Array;
}

/** Spans or values, in the order of their beginnings. `reach` is the latest end so far. */
interface Lane extends PackedLane {
  begins: Float64Array; ends: Float64Array; reach: Float64Array; labels: Uint32Array; notes: Uint32Array;
  flags: Uint8Array; depths: Uint16Array; values: Float64Array; mosts: Float64Array; counts: Float64Array;
  depth: number; least: number; most: number;
}

interface Interval { from: number; to: number }

/** A row of the timeline. With neither a track nor a lane it is the heading of a section. */
interface Strip {
  name: string; detail: string; section: string; top: number; height: number; colour: number;
  track?: Track; lane?: Lane;
  /** Of the track; -1 for the time awake. */
  row?: number;
}

interface Column<Row> {
  title: string; style?: string; hint?: string;
  value?: (row: Row) => number | string | null | undefined;
  show?: (row: Row) => Content;
}

type Content = Node | string | null | undefined | false;
type Fact = [string, Content];

/** What the address's fragment says: #VIEW?core=1&at=… */
interface Route { view: string; core: number; query: URLSearchParams }
