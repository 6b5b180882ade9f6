// The recordings with their design and problems; running; and the results.

import { button, empty, field, h, select, showError } from "./dom.js";
import { start } from "./job.js";
import { get, post } from "./server.js";

const PAGE = 100;
let said = []; // what adding files last found out

function filesForm(about) {
  const source = h("input", { placeholder: "The full path, copied from your file manager" });
  const pattern = h("input", { placeholder: "{group}_{animal}_d{day}_t{trial}" });
  const fps = h("input.short", { type: "number", min: 0, step: "any" });
  const assay = select(
    "Assay",
    about.assays.map((name) => [name, name]),
    about.assay,
    () => {},
  );
  async function add() {
    const outcome = await post("files", {
      source: source.value,
      assay: assay.value,
      pattern: pattern.value,
      fps: Number(fps.value) || null,
    });
    said = [...outcome.problems, ...outcome.notes];
    showError(null);
    dispatchEvent(new Event("refresh"));
  }
  return [
    field("Folder of videos or exports, or an Rtrack or RODA project", source),
    !about.assay && field("Assay", assay),
    field("What the file names hold (optional)", pattern),
    field("Frame rate, if the exports state none", fps),
    button("Add files", add, { main: !about.assay }),
  ];
}

// Plain text is sought in every cell; "day=5" asks for one column's whole cell.
function matches(cells, columns, sought) {
  const [name, value] = sought
    .toLowerCase()
    .split("=")
    .map((part) => part.trim());
  const column = columns.findIndex((other) => other.toLowerCase() === name);
  return value !== undefined && column >= 0
    ? cells[column].toLowerCase() === value
    : cells.join(" ").toLowerCase().includes(name);
}

function designTable(design) {
  const table = h("table"),
    search = h("input", { type: "search", placeholder: "Find text, or day=5", ariaLabel: "Find" });
  const id = design.columns.findIndex((name) => name.toLowerCase() === "recording");
  const more = button("Show more", () => draw(table.rows.length - 1 + PAGE));
  const found = () =>
    [...design.rows.keys()].filter((row) => matches(design.rows[row], design.columns, search.value));
  async function save(rows, column, value) {
    await post("design", {
      rows: Object.fromEntries(rows.map((row) => [row, design.rows[row][id]])),
      column,
      value,
    });
    const before = design.columns.length;
    Object.assign(design, await get("design"));
    if (design.columns.length !== before) draw(PAGE);
    for (const input of table.querySelectorAll("input:not(:focus)"))
      input.value = design.rows[input.row][input.column];
    table.dispatchEvent(new Event("saved", { bubbles: true }));
  }
  function cell(row, column) {
    const value = design.rows[row][column],
      name = design.columns[column];
    if (column === id) return h("td", {}, value);
    const onchange = (event) => save([row], name, event.target.value);
    return h(
      "td",
      {},
      h("input", { value, row, column, onchange, ariaLabel: `${name} of ${design.rows[row][id]}` }),
    );
  }
  function draw(count) {
    const rows = found();
    const body = rows.slice(0, count).map((row) =>
      h(
        "tr",
        {},
        design.columns.map((_, column) => cell(row, column)),
      ),
    );
    table.replaceChildren(
      h(
        "tr",
        {},
        design.columns.map((name) => h("th", {}, name)),
      ),
      ...body,
    );
    fill.hidden = !search.value || !rows.length;
    more.hidden = rows.length <= count;
  }
  const column = h("input", { placeholder: "New column", ariaLabel: "New column" });
  column.onchange = async () => {
    await save([], column.value.trim(), "");
    column.value = "";
  };
  const [target, value] = ["Column to fill", "Value"].map((name) =>
    h("input", { placeholder: name, ariaLabel: name, size: 12 }),
  );
  const fill = h(
    ".row",
    {},
    "In all the rows found, set",
    target,
    "to",
    value,
    button("Set", () => save(found(), target.value, value.value)),
  );
  search.oninput = () => draw(PAGE);
  draw(PAGE);
  return h(
    ".card",
    {},
    h(".row", {}, h("h2", {}, `${design.rows.length} recordings`), search, column),
    fill,
    h(".scroll", {}, table, more),
  );
}

function results(design, about, outdated) {
  const method = select(
    "Method",
    about.methods.map((name) => [name, `Method: ${name}`]),
    undefined,
    () => {},
  );
  const link = (name, text = name) => h("a", { href: `results/${name}`, target: "_blank" }, text);
  const pages = { "report.html": "Open the report", "validation.html": "Open the validation" };
  return h(
    ".card",
    {},
    h(
      ".row",
      {},
      button("Run", () => start("run", method.value), { main: true }),
      method,
      design.labels > 0 && button("Validate", () => start("validate", method.value)),
    ),
    !design.results.length && h("p.quiet", {}, "No results yet. Check the arena, then run."),
    outdated,
    h(
      ".row",
      {},
      Object.entries(pages)
        .filter(([name]) => design.results.includes(name))
        .map(([name, text]) => h("strong", {}, link(name, text))),
    ),
    h(
      ".row",
      {},
      design.results.filter((name) => !pages[name]).map((name) => link(name)),
    ),
  );
}

function labels({ labels, agreement }) {
  const line = (pair) =>
    h(
      "p",
      {},
      `${pair.rater} and ${pair.other_rater} agree on ${Math.round(100 * pair.agreement)}% of ${pair.spans} spans`,
      pair.kappa !== null && ` (κ = ${pair.kappa.toFixed(2)})`,
      ".",
    );
  return (
    labels > 0 &&
    h(
      ".card",
      {},
      h("h2", {}, `${labels} labels`),
      agreement.length
        ? agreement.map(line)
        : h("p.quiet", {}, "Agreement shows here once two raters have judged the same spans."),
    )
  );
}

export default async function study(about) {
  if (!about.assay)
    return empty(
      "Start a study",
      "Say where your recordings are. They stay where they are, unchanged.",
      ...filesForm(about),
    );
  const design = await get("design"),
    problems = h(".list", { id: "problems" }, h("p.quiet", {}, "Checking…"));
  const outdated = h("div", { id: "outdated" });
  async function check() {
    const found = await get("problems");
    outdated.replaceChildren(...found.outdated.map((text) => h("p.bad", {}, text)));
    const lines = [
      ...found.problems.map((text) => h("p.bad", {}, text)),
      ...[...said.splice(0), ...found.notes].map((text) => h("p.quiet", {}, text)),
    ];
    problems.replaceChildren(...(found.problems.length ? lines : [h("p", {}, "None found."), ...lines]));
  }
  check();
  const screen = h(
    ".columns",
    {},
    designTable(design),
    h(
      ".stack",
      {},
      results(design, about, outdated),
      h(".card", {}, h("h2", {}, "Problems"), problems),
      labels(design),
      h("details.card", {}, h("summary", {}, "Add more files"), filesForm(about)),
    ),
  );
  screen.addEventListener("saved", check);
  return screen;
}
