// The top of the page. Names reach the document only as text nodes.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("overview").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const whole = new Intl.NumberFormat("en").format;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const shareOf = (functions) => functions.reduce((sum, each) => sum + each.share, 0);
const link = (state, ...text) => element("a", { href: `#${new URLSearchParams(state)}` }, ...text);

/** Yellow to dark red, over the five powers of ten below the peak. */
function heatColour(count, peak) {
  if (count === 0) return "#eef1f6";
  const heat = Math.max(0, 1 + Math.log10(count / peak) / 5);
  return `hsl(${52 - 52 * heat} 92% ${84 - 44 * heat}%)`;
}

function showApplied() {
  const section = byId("applied");
  if (!report.after.source) {
    section.append(element("p", {}, "Unknown: give --optimized BINARY. This page shows the plan."));
    return;
  }
  const bar = element("div", { class: "bar" });
  const totals = element("p", {});
  for (const status of ["applied", "stale", "skipped"]) {
    const those = report.functions.filter((each) => each.status === status);
    const share = shareOf(those);
    bar.append(element("div", { class: status, style: `width: ${100 * share}%` }));
    totals.append(element("b", { class: `status ${status}` },
      `${percent(share)} ${status} (${counted(those.length, "function")})`));
  }
  section.append(bar, totals);

  const byReason = new Map();
  for (const each of report.functions.filter((each) => each.reason)) {
    if (!byReason.has(each.reason)) byReason.set(each.reason, []);
    byReason.get(each.reason).push(each);
  }
  for (const [reason, those] of [...byReason].sort((a, b) => shareOf(b[1]) - shareOf(a[1])))
    section.append(element("p", {}, `${percent(shareOf(those), 2)} ${those[0].status}, `,
      link({ search: reason }, counted(those.length, "function")), `: ${reason}`));
}

function showFigures() {
  const figures = [
    ["taken", "Taken branches, inside functions"],
    ["hotBytes", "Hot bytes, less cold parts"],
    ["lines", "Cache lines for 99% of fetches"],
    ["pages", "4 KiB pages for 99% of fetches"],
  ];
  for (const [key, title] of figures) {
    const [before, after] = [report.before[key], report.after[key]];
    const change = before ? after / before - 1 : 0;
    byId("figures").append(element("div", {}, title,
      element("b", { class: change < 0 ? "better" : change > 0 ? "worse" : "" },
        (change > 0 ? "+" : change < 0 ? "\u2212" : "") + percent(Math.abs(change), 0)),
      element("span", { class: "quiet" }, `${brief(before)} \u2192 ${brief(after)}`)));
  }
}

function showHeat() {
  const sides = [
    [report.before, "Before", "a model; give --binary BASELINE for the real places"],
    [report.after, "After", "the plan"],
  ];
  const cells = Math.max(report.before.heat.length, report.after.heat.length, 1);
  const peak = Math.max(...report.before.heat, ...report.after.heat);
  const width = Math.ceil(Math.sqrt(5 * cells));
  for (const [side, title, model] of sides) {
    const canvas = element("canvas", {
      width, height: Math.ceil(cells / width), role: "img", "aria-label": `Heat map: ${title}`,
    });
    const pen = canvas.getContext("2d");
    side.heat.forEach((count, cell) => {
      pen.fillStyle = heatColour(count, peak);
      pen.fillRect(cell % width, Math.floor(cell / width), 1, 1);
    });
    byId("maps").append(element("div", {},
      element("p", {}, element("b", {}, `${title}: `), side.source || model), canvas));
  }
  byId("legend").textContent = `The program's code in reading order, ${whole(report.cellBytes)} ` +
    "bytes a cell. Grey never ran; yellow to red spans five powers of ten.";
}

byId("profile").textContent = report.profile;
showApplied();
showFigures();
showHeat();
