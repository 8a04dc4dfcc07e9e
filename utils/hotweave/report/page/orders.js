// One order of a function's blocks, top to bottom, with its cold runs folded.
// A taken branch is an arc on the right; a fall-through, a bar on the left.

/** At most this many of a function's blocks count as hot. The others may be folded. */
const MOST_HOT_BLOCKS = 100;
const SHORTEST_FOLD = 3;
const ARC_GUTTER = 52;

/**
 * Blocks that ran, hottest first. Ties go by ID, so both orders agree.
 * @param {Block[]} blocks
 */
const hottestFirst = (blocks) =>
  blocks.filter(([, , count]) => count > 0).sort(([idA, , a], [idB, , b]) => b - a || idA - idB);

/** @param {Block} block */
function sourceOf([, , , path, line]) {
  if (path === undefined) return element("span", { class: "source" });
  const whereabouts = report.paths[path];
  return element("span", { class: "source", title: `${whereabouts}:${line}` },
    `${whereabouts.split("/").pop()}:${line}`);
}

/**
 * Counts that come from samples are not numbers of runs, and only compare with each other.
 * @param {number} count
 */
function exactRuns(count) {
  if (count === 0) return "never seen in the recording";
  return report.recording.samples ? `a weight of ${brief(count)}, estimated from samples` : counted(count, "time");
}

/**
 * The cells of a block's row.
 * @param {Block} block
 */
function blockCells(block) {
  const [id, size, count] = block;
  return [
    element("span", { class: "id" }, `#${id}`),
    element("span", { class: "runs", title: exactRuns(count) }, runs(count)),
    element("span", { class: "size" }, `${whole(size)} B`),
    sourceOf(block),
  ];
}

/**
 * A row's colour, and the length of the bar behind it.
 * @param {number} count
 * @param {number} peak
 */
const blockLook = (count, peak) => ({
  class: `block ${heatClass(count, peak)}`,
  style: `--part: ${peak && 100 * count / peak}%`,
});

/** @typedef {{begin: number, end: number, button: HTMLElement, rows: HTMLElement[]}} Fold */

class OrderDrawing {
  /** @param {Order} order */
  constructor(order) {
    this.order = order;
    const ranked = hottestFirst(order.blocks);
    this.hotBlocks = new Set([order.blocks[0], ...ranked.slice(0, MOST_HOT_BLOCKS)]);
    this.peak = ranked[0]?.[2] ?? 0;
    /**
     * For each block, its own row or the fold that hides it.
     * @type {HTMLElement[]}
     */
    this.rowOf = [];
    /** @type {Fold[]} */
    this.folds = [];
    this.list = element("div", { class: "blocks" });
    this.arcs = shape("svg", { class: "edges", "aria-hidden": true });
    this.node = element("div", { class: "drawing" }, this.list, this.arcs);

    this.addPart(0, order.hot);
    if (order.hot < order.blocks.length) {
      this.list.append(element("p", { class: "part" }, `Cold part, ${isPlan ? "to be " : ""}moved away`));
      this.addPart(order.hot, order.blocks.length);
    }
    // Rows move when a fold opens, and when a narrow window wraps them.
    new ResizeObserver(() => this.drawEdges()).observe(this.list);
  }

  /**
   * @param {number} begin
   * @param {number} end
   */
  addPart(begin, end) {
    for (let position = begin; position < end;) {
      let coldEnd = position;
      while (coldEnd < end && !this.hotBlocks.has(this.order.blocks[coldEnd])) ++coldEnd;
      if (coldEnd - position >= SHORTEST_FOLD) {
        this.addFold(position, coldEnd);
        position = coldEnd;
      } else {
        this.list.append(this.makeRow(position++));
      }
    }
  }

  /** @param {number} position */
  makeRow(position) {
    const block = this.order.blocks[position];
    const [id, , count] = block;
    const attributes = { ...blockLook(count, this.peak), "data-id": id, tabindex: -1 };
    this.rowOf[position] = element("div", attributes, ...blockCells(block));
    return this.rowOf[position];
  }

  /**
   * @param {number} begin
   * @param {number} end
   */
  addFold(begin, end) {
    const blocks = this.order.blocks.slice(begin, end);
    const most = largest(blocks.map(([, , count]) => count));
    const size = bytes(sum(blocks.map(([, each]) => each)));
    const label = `${whole(blocks.length)} blocks, ${size}, ${most ? "up to " : ""}${runs(most)}`;
    /** @type {Fold} */
    const fold = { begin, end, rows: [], button: button(label, () => this.setOpen(fold, !fold.rows.length)) };
    this.folds.push(fold);
    this.list.append(fill(fold.button, { class: "fold", "aria-expanded": false }));
    for (let position = begin; position < end; ++position) this.rowOf[position] = fold.button;
  }

  /**
   * @param {Fold} fold
   * @param {boolean} open
   */
  setOpen(fold, open) {
    if (open === fold.rows.length > 0) return;
    fill(fold.button, { "aria-expanded": open });
    for (const row of fold.rows.splice(0)) row.remove();
    this.rowOf.fill(fold.button, fold.begin, fold.end);
    if (!open) return;
    for (let position = fold.begin; position < fold.end; ++position) {
      const previous = fold.rows[fold.rows.length - 1] ?? fold.button;
      fold.rows.push(this.makeRow(position));
      previous.after(this.rowOf[position]);
    }
  }

  /** @param {boolean} open */
  setAllOpen(open) {
    for (const fold of this.folds) this.setOpen(fold, open);
  }

  /**
   * Marks a block, or none, and returns its row.
   * @param {number | undefined} id
   */
  mark(id) {
    this.list.querySelector(".marked")?.classList.remove("marked");
    const position = this.order.blocks.findIndex(([each]) => each === id);
    if (position < 0) return undefined;
    this.rowOf[position].classList.add("marked");
    return this.rowOf[position];
  }

  /**
   * An edge falls through if no code lies between its ends.
   * @param {number} from
   * @param {number} to
   */
  fallsThrough(from, to) {
    if (to <= from || (from < this.order.hot) !== (to < this.order.hot)) return false;
    let next = from + 1;
    while (next < to && this.order.blocks[next][1] === 0) ++next;
    return next === to;
  }

  /** The edges between rows. A fold's edges to one row are summed, and those inside it are left out. */
  visibleEdges() {
    /** @type {Map<string, {from: HTMLElement, to: HTMLElement, through: boolean, count: number}>} */
    const edges = new Map();
    for (const [source, target, count] of this.order.edges) {
      const [from, to] = [this.rowOf[source], this.rowOf[target]];
      if (from === to && from.matches(".fold")) continue;
      const through = this.fallsThrough(source, target);
      const key = `${from.offsetTop} ${to.offsetTop} ${through}`;
      edges.set(key, { from, to, through, count: count + (edges.get(key)?.count ?? 0) });
    }
    return [...edges.values()];
  }

  drawEdges() {
    if (!this.node.isConnected) return;
    const right = this.list.offsetLeft + this.list.offsetWidth;
    /** @param {HTMLElement} row */
    const middle = (row) => row.offsetTop + row.offsetHeight / 2;
    /** @param {HTMLElement} row */
    const nameOf = (row) => (row.dataset.id ? `#${row.dataset.id}` : "folded blocks");
    const paths = this.visibleEdges().map(({ from, to, through, count }) => {
      const [start, end] = [middle(from) + 3, middle(to) - 3];
      // Longer jumps swing wider, so that arcs nest.
      const reach = right + Math.min(1.25 * ARC_GUTTER, 14 + 7 * Math.log2(1 + Math.abs(end - start) / 20));
      const weight = Math.sqrt(Math.min(1, count / this.peak));
      return shape("path", {
        class: through ? "through" : "taken",
        style: `--weight: ${weight}`,
        d: through
          ? `M3 ${start}V${end}`
          : `M${right} ${start}C${reach} ${start} ${reach} ${end} ${right + 1} ${end}m5 -3l-5 3l5 3`,
      }, shape("title", {}, `${nameOf(from)} to ${nameOf(to)}: ${exactRuns(count)}`));
    });
    this.arcs.replaceChildren();
    fill(this.arcs, {}, paths);
  }
}
