// The data that Page.cpp writes into the page.

interface Overview {
  profile: string;
  recording: Recording;
  /** The bytes of code in one cell of a heat map. */
  cellBytes: number;
  before: Build;
  after: Build;
  /** Largest share first. */
  functions: FunctionRow[];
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
  /** Empty if a model stands in for the binary. */
  path: string;
  taken: number;
  hotBytes: number;
  lines: number;
  pages: number;
  /** Fetches from each cell. */
  heat: number[];
  /** For each cell: a position in `functions`, or the name of one that never ran. */
  owners: (number | string | null)[];
}

interface Names {
  symbol: string;
  demangled?: string;
}

interface FunctionRow extends Names {
  /** What tells it from functions of the same name. */
  source?: string;
  file?: string;
  aliases?: string[];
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
  /** Whether it lies where the function order put it; absent if it is nowhere. */
  ordered?: boolean;
}

/** One line of the `details` element. */
interface FunctionDetail {
  before: Order;
  after: Order;
  chains: [density: string, blockIds: number[]][];
  inlined: Callee[];
  promoted: Callee[];
}

interface Callee extends Names {
  count: number;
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
