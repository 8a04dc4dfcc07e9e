// The data that Page.cpp and ProgramData.cpp write into the page.

/** The `project` element. */
interface Project {
  programs: Program[];
  /** Absent unless it was measured. */
  speed?: Speed;
}

/** The optimised build's speed over the plain build's, with a 95% interval. */
interface Speed {
  median: number;
  low: number;
  high: number;
  rounds: number;
}

interface Program {
  name: string;
  /** What became of it, in a few words. */
  result: string;
  /** Whether the page has the elements `overview-N` and `details-N` for it. */
  hasProfile: boolean;
  /** The plain build and the optimised one, where there are binaries of them. */
  before?: Sizes;
  after?: Sizes;
  /** The path of the first, if the user chose it. It may then be a guided build and not a plain one. */
  baseline?: string;
}

/** In bytes. */
interface Sizes {
  code: number;
  /** All that is loaded from the file: its code and its data. */
  loaded: number;
}

/** An `overview-N` element. */
interface Overview {
  profile: string;
  recording: Recording;
  /** The bytes of code in one cell of a heat map. */
  cellBytes: number;
  before: Build;
  after: Build;
  /** Largest share first. */
  functions: FunctionRow[];
  /** The functions that were inlined, or whose calls were promoted. */
  callees: Callee[];
  /** The source files that blocks name. */
  paths: string[];
}

interface Recording {
  branches: number;
  samples: number;
  /** These three are as in Quality.h; `bursts` is zero if it is not known. */
  coverage: number;
  agreement: number;
  bursts: number;
  isThin: boolean;
}

type Side = "before" | "after";

interface Build {
  /** The binary's path, or words for it. Empty if a model stands in for the binary. */
  label: string;
  taken: number;
  hotBytes: number;
  lines: number;
  pages: number;
  /** Fetches from each cell. */
  heat: number[];
  /** For each cell: a position in `functions`, or the short name of a function that never ran. */
  owners: (number | string | null)[];
}

/** See ReadableNames.h. A name that is the same as the symbol is left out. */
interface Names {
  symbol: string;
  whole?: string;
  short?: string;
}

interface FunctionRow extends Names {
  /** The end of its source path, if another function has the same symbol. */
  source?: string;
  file?: string;
  aliases?: Names[];
  share: number;
  blocks: number;
  /** Taken branches. */
  before: number;
  after: number;
  /** Whether its detail lists any such callees. */
  inlined?: true;
  promoted?: true;
  /** Absent without an optimised binary. */
  status?: "applied" | "stale" | "skipped";
  reason?: string;
  /** Whether it lies where the function order put it; absent if the binary lacks it. */
  ordered?: boolean;
}

/** One line of a `details-N` element. */
interface FunctionDetail {
  before: Order;
  after: Order;
  chains: [density: string, blockIds: number[]][];
  inlined: CountedCall[];
  promoted: CountedCall[];
}

/** The callee is a position in the overview's `callees`. */
type CountedCall = [callee: number, count: number];

interface Callee extends Names {
  /** The end of its source path, if it is private to that file. */
  source?: string;
  /** Its position in `functions`, if it also ran as a function of its own. */
  position?: number;
}

interface Order {
  /** See ArrangedFunction::Basis. */
  origin: "read" | "rematched" | "unmatched" | "missing" | "modelled";
  /** Blocks from this position on are in the cold part. */
  hot: number;
  blocks: Block[];
  /** Between positions in `blocks`. */
  edges: [from: number, to: number, count: number][];
  /** The heat map's cells where it ran. */
  cells: number[];
}

type Block = [id: number, size: number, count: number, path?: number, line?: number];
