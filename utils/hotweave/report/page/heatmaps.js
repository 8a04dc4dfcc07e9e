// Each build's code as a grid of cells in reading order, coloured by fetches.

const MAP_ASPECT = 4;

/** The shape and the scale of colours that both maps share, so that they can be compared. */
class MapScale {
  constructor() {
    const cellCount = Math.max(report.before.heat.length, report.after.heat.length, 1);
    this.rows = Math.ceil(Math.sqrt(cellCount / MAP_ASPECT));
    this.columns = this.rows * MAP_ASPECT;
    this.peak = largest([...report.before.heat, ...report.after.heat]);
  }

  /**
   * An SVG path around some cells, with one box for each run of them in a row.
   * @param {number[]} cells In ascending order.
   */
  outline(cells) {
    let path = "";
    for (let index = 0; index < cells.length;) {
      const first = cells[index++];
      let width = 1;
      for (; cells[index] === first + width && cells[index] % this.columns !== 0; ++index) ++width;
      path += `M${first % this.columns} ${Math.floor(first / this.columns)}h${width}v1h-${width}z`;
    }
    return path;
  }
}

class HeatMap {
  /**
   * @param {Side} side
   * @param {MapScale} scale
   */
  constructor(side, scale) {
    this.side = side;
    this.scale = scale;
    this.build = report[side];
    this.allFetches = sum(this.build.heat);
    /** The cell under the pointer or the keyboard's cursor; -1 for none. */
    this.cell = -1;
    this.chosenMark = shape("path", { class: "chosen-cells" });
    this.cursor = shape("path", { class: "cursor" });
    this.tip = element("p", { class: "tip", role: "status" });
    this.grid = shape("svg", {
      id: `heat-${side}`,
      viewBox: `0 0 ${this.scale.columns} ${this.scale.rows}`,
      tabindex: 0,
      role: "application",
      "aria-label": `Heat map, ${side}. Left and right arrows step through the code that ran; Enter opens it.`,
    }, ...this.paint(), this.chosenMark, this.cursor);

    this.grid.addEventListener("pointermove", (event) => this.pointAt(this.cellUnder(event)));
    this.grid.addEventListener("pointerleave", () => this.pointAt(-1));
    this.grid.addEventListener("blur", () => this.pointAt(-1));
    this.grid.addEventListener("click", (event) => this.open(this.cellUnder(event)));
    this.grid.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** Makes one path for each level of heat. The style sheet colours them, for light or dark. */
  paint() {
    const classes = this.build.heat.map((fetches) => heatClass(fetches, this.scale.peak));
    return [...new Set(classes)].map((level) => shape("path", {
      class: level,
      d: this.scale.outline([...classes.keys()].filter((cell) => classes[cell] === level)),
    }));
  }

  /** @param {MouseEvent} event */
  cellUnder(event) {
    const box = this.grid.getBoundingClientRect();
    const column = Math.floor((event.clientX - box.left) / box.width * this.scale.columns);
    const row = Math.floor((event.clientY - box.top) / box.height * this.scale.rows);
    const cell = row * this.scale.columns + column;
    return cell in this.build.heat ? cell : -1;
  }

  /** @param {number} cell */
  describe(cell) {
    const owner = this.build.owners[cell];
    const fetches = this.build.heat[cell];
    const entry = typeof owner === "number" ? functions[owner] : undefined;
    return [
      element("b", {}, entry ? shortName(entry) : String(owner ?? "No function")),
      entry?.hint ? quiet(entry.hint) : "",
      quiet(fetches ? `${percent(fetches / this.allFetches, 2)} of fetches are from this cell` : "Never ran"),
    ];
  }

  /** @param {number} cell */
  pointAt(cell) {
    if (cell === this.cell) return;
    this.cell = cell;
    this.cursor.setAttribute("d", cell < 0 ? "" : this.scale.outline([cell]));
    this.tip.replaceChildren(...(cell < 0 ? [] : this.describe(cell)));
    this.tip.style.setProperty("--across", `${100 * (cell % this.scale.columns) / this.scale.columns}%`);
    this.tip.style.setProperty("--down", `${100 * (Math.floor(cell / this.scale.columns) + 1) / this.scale.rows}%`);
    this.grid.classList.toggle("opens", typeof this.build.owners[cell] === "number");
  }

  /** @param {number} cell */
  open(cell) {
    const owner = this.build.owners[cell];
    if (typeof owner === "number") changeView({ wanted: functions[owner] });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey) return;
    const ran = [...this.build.heat.keys()].filter((cell) => this.build.heat[cell]);
    if (event.key === "ArrowRight") this.pointAt(ran.find((cell) => cell > this.cell) ?? this.cell);
    else if (event.key === "ArrowLeft") this.pointAt(ran.filter((cell) => cell < this.cell).pop() ?? this.cell);
    else if (event.key === "Enter") this.open(this.cell);
    else return;
    event.preventDefault();
  }

  markChosen() {
    const entry = chosenFunction();
    this.chosenMark.setAttribute("d", entry ? this.scale.outline(detailOf(entry)[this.side].cells) : "");
  }
}

function showHeatKey() {
  /**
   * @param {string} look
   * @param {string} label
   */
  const item = (look, label) => element("span", {}, element("i", { class: look }), label);
  const steps = ["under 0.01%", "0.01%", "0.1%", "1%", "10% or more of the hottest cell's fetches"];
  byId("heat-key").replaceChildren(
    item("heat-0", "never ran"),
    ...steps.map((label, level) => item(`heat-${level + 1}`, label)),
    item("chosen-cells", "the open function"),
    element("span", {}, `${whole(report.cellBytes)} bytes a cell, in address order`));
}

function showHeatMaps() {
  const captions = {
    before: ["Before", report.before.label || "a model, since there is no baseline binary"],
    after: isPlan ? ["Planned", "a model of what a relink would give"] : ["After", report.after.label],
  };
  const scale = new MapScale();
  const maps = SIDES.map((side) => new HeatMap(side, scale));
  byId("maps").replaceChildren(...maps.map(({ side, grid, tip }) => {
    const [title, source] = captions[side];
    return element("figure", { id: `map-${side}` },
      element("figcaption", {}, element("b", {}, title), " ", quiet(source)),
      element("div", { class: "map" }, grid, tip));
  }));
  showHeatKey();
  return maps;
}
