// The columns of the table of functions, and how they are searched and sorted.

const STATUS_ORDER = ["skipped", "stale", "applied", "planned"];

/**
 * @typedef {object} Column
 * @property {string} key Its name in an address.
 * @property {string} title
 * @property {string} meaning
 * @property {boolean} largestFirst How the first click sorts it.
 * @property {(entry: Entry) => number | string} value
 * @property {(entry: Entry) => Child[]} cell
 */

/** @param {Entry} entry */
const savedBy = (entry) => entry.before - entry.after;

/** @param {Entry} entry */
const linkIdOf = (entry) => `function-${entry.position}`;

/**
 * During a search, a row also names its file, since that may be why it was found.
 * @param {Entry} entry
 */
function nameCell(entry) {
  const link = viewLink({ wanted: entry }, shortName(entry));
  const file = view.search && !entry.source ? entry.file ?? "" : "";
  return [
    fill(link, { id: linkIdOf(entry), title: wholeName(entry), tabindex: -1 }), " ",
    quiet(`${entry.hint} ${file}`.trim()),
  ];
}

/** @type {Column[]} */
const COLUMNS = [{
  key: "name", title: "Function", meaning: "Its name", largestFirst: false,
  value: (entry) => shortName(entry).toLowerCase(),
  cell: nameCell,
}, {
  key: "share", title: "Share", meaning: "Its share of the profile's counts", largestFirst: true,
  value: (entry) => entry.share,
  cell: (entry) => [percent(entry.share, 2)],
}, {
  key: "blocks", title: "Blocks", meaning: "How many blocks it has", largestFirst: true,
  value: (entry) => entry.blocks,
  cell: (entry) => [whole(entry.blocks)],
}, {
  key: "saved", title: isPlan ? "Would save" : "Saved", meaning: "Taken branches before, less those after",
  largestFirst: true,
  value: savedBy,
  cell: (entry) => [brief(savedBy(entry)).replace("-", "−")],
}, {
  key: "taken", title: isPlan ? "Would take" : "Taken", meaning: "The change in its taken branches",
  largestFirst: true,
  value: (entry) => savedBy(entry) && savedBy(entry) / entry.before,
  cell: (entry) => [change(entry.before, entry.after)],
}, {
  key: "status", title: "Status", meaning: "Whether its profile took effect", largestFirst: false,
  value: (entry) => STATUS_ORDER.indexOf(statusOf(entry)),
  cell: (entry) => [element("span", { class: `status ${statusOf(entry)}` }, statusOf(entry))],
}];

/** @type {WeakMap<Entry, string>} */
const searchableTexts = new WeakMap();

/** @param {Entry} entry */
function searchableText(entry) {
  let text = searchableTexts.get(entry);
  if (text === undefined) {
    const names = [entry, ...entry.aliases ?? []].flatMap((each) => [each.short, each.whole, each.symbol]);
    text = [...names, entry.source, entry.file, entry.reason].join("\n").toLowerCase();
    searchableTexts.set(entry, text);
  }
  return text;
}

/**
 * A term must match the whole of a tag. Otherwise a search for "app" would list every
 * function that was applied.
 * @param {Entry} entry
 */
const tagsOf = (entry) => [
  statusOf(entry), `status:${statusOf(entry)}`,
  entry.inlined && "has:inlined", entry.promoted && "has:promoted", isWorse(entry) && "is:worse",
];

/**
 * The functions that match every word or "quoted phrase".
 * @param {string} search
 */
function searchFunctions(search) {
  const terms = [...search.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)].map(([word, phrase]) => phrase ?? word);
  return functions.filter((each) =>
    terms.every((term) => searchableText(each).includes(term) || tagsOf(each).includes(term)));
}

/**
 * The sort order in the view. A column's key alone sorts as the first click on its
 * heading does. A sign before the key asks for ascending (+) or descending (-) order.
 */
function sortOrder() {
  /** @param {string} sort */
  const columnFor = (sort) => COLUMNS.find(({ key }) => key === sort.replace(/^[-+]/, ""));
  const sort = columnFor(view.sort) ? view.sort : DEFAULT_SORT;
  const column = /** @type {Column} */ (columnFor(sort));
  return { column, descending: sort === column.key ? column.largestFirst : sort.startsWith("-") };
}

/**
 * The view's sort order after a click on a column's heading.
 * @param {Column} column
 */
function sortAfterClick(column) {
  const now = sortOrder();
  if (now.column !== column || now.descending !== column.largestFirst) return column.key;
  return (now.descending ? "+" : "-") + column.key;
}

/** @param {Entry[]} entries */
function sortFunctions(entries) {
  const { column, descending } = sortOrder();
  const values = functions.map(column.value);
  const sign = descending ? -1 : 1;
  return entries.sort((a, b) => {
    const [first, second] = [values[a.position], values[b.position]];
    return sign * (Number(first > second) - Number(first < second));
  });
}
