// The top of the page: the measured speed, the sizes, and a project's programs.

/** @param {number} ratio */
const times = (ratio) => `${ratio.toFixed(3)}×`;

/**
 * @param {Child[]} title
 * @param {Child} figure
 * @param {string} detail
 */
const figureCard = (title, figure, detail) => element("div", { class: "card" },
  element("h2", {}, ...title), element("p", { class: "figure" }, figure), element("p", { class: "quiet" }, detail));

/**
 * Claims a gain or a loss only if the whole interval does.
 * @param {Speed} speed
 */
function speedCard({ median, low, high, rounds }) {
  let [look, verdict] = ["doubtful", "within the noise"];
  if (low > 1) [look, verdict] = ["better", "faster"];
  if (high < 1) [look, verdict] = ["worse", "slower"];
  const card = figureCard(
    ["Speed ", quiet("over the plain build's, measured")],
    element("span", { class: look }, `${times(median)}, ${verdict}`),
    `95% interval ${times(low)} to ${times(high)}, ${counted(rounds, "paired round")}`);
  return fill(card, { id: "speed" });
}

/**
 * The total size of some programs, as a headline and the figures behind it. It is no
 * comparison unless every one of them has a size before.
 * @param {Program[]} programs
 * @param {keyof Sizes} kind
 */
function sizeOf(programs, kind) {
  const [before, after] = SIDES.map((side) => sum(programs.map((each) => each[side]?.[kind] ?? 0)));
  if (programs.some((each) => !each.before)) return { headline: bytes(after), detail: "" };
  const amount = `${percent(Math.abs(after - before) / before)} ${after > before ? "larger" : "smaller"}`;
  return { headline: after === before ? "no change" : amount, detail: `${bytes(before)} → ${bytes(after)}` };
}

function showOutcome() {
  if (project.speed) byId("outcome").append(speedCard(project.speed));
  const relinked = project.programs.filter((each) => each.after);
  const baseline = relinked[0].baseline ?? "the plain build";
  /** @type {[keyof Sizes, string, string][]} */
  const kinds = [["code", "Code size", "machine code alone"], ["loaded", "Loaded size", "code and data"]];
  for (const [kind, title, scope] of kinds) {
    const { headline, detail } = sizeOf(relinked, kind);
    const card = figureCard([title, " ", quiet(scope)], headline,
      detail ? `${detail}, against ${baseline}` : "There is no plain build to compare with");
    byId("outcome").append(fill(card, { id: `${kind}-size` }));
  }
}

/**
 * @param {Program} each
 * @param {number} number
 */
function programRow(each, number) {
  /** @param {keyof Sizes} kind */
  const sizeCell = (kind) => {
    if (!each.after) return element("td");
    const { headline, detail } = sizeOf([each], kind);
    return element("td", { "data-title": kind }, headline, " ", quiet(detail));
  };
  const name = each.hasProfile
    ? fill(viewLink({ program: each.name, wanted: undefined, search: "" }, each.name), { id: `program-${number}` })
    : each.name;
  return clickableRow(element("tr", {},
    element("td", {}, name), sizeCell("code"), sizeCell("loaded"), element("td", {}, each.result)));
}

function markOpenProgram() {
  [...byId("program-rows").children].forEach((row, number) =>
    fill(row, { "aria-current": project.programs[number] === program }));
}

function showProject() {
  const [{ name }] = project.programs;
  const isOne = project.programs.length === 1;
  const subject = isOne ? name.split("/").pop() : counted(project.programs.length, "program");
  const title = isPlan ? "Hotweave plan" : "Hotweave report";
  document.title = subject ? `${subject} · ${title}` : title;
  byId("title").textContent = title;
  document.body.classList.toggle("plan", isPlan);
  byId("plan").hidden = !isPlan;
  byId("outcome").hidden = isPlan;
  if (!isPlan) showOutcome();
  byId("programs").hidden = isOne && profiledPrograms.length === 1;
  if (!byId("programs").hidden) byId("program-rows").append(...project.programs.map(programRow));
}
