// The recordings with their design and problems; running; and the results.

import { button, h, remedyOf, select } from "./dom.js";
import { start } from "./job.js";
import { get } from "./server.js";
import { curtain, inSight } from "./sight.js";
import { filesForm } from "./start.js";
import { kept, recall, remember } from "./store.js";
import { recordingsTable } from "./table.js";

const PAGES = { "report.html": "Open the report", "validation.html": "Open the validation" };
const link = (name, text = name) => h("a", { href: `results/${name}`, target: "_blank" }, text);
const line = (kind) => (told) => h(kind, {}, told.text, " ", remedyOf(told));

// From the files to the report. The first step that is not done is the one to take.
function steps(about, found) {
  const clear = (screen) => !found.problems.some((problem) => problem.screen === screen),
    hasRun = found.results.includes("report.html"),
    seen = (name) => hasRun || recall(`checked ${name}`),
    to = (screen, text) => h("a", { href: `#${screen}` }, text);
  const all = [
    [true, "Add the files"],
    [found.designed && clear("study"), "Fill in each recording’s animal and group, in the table"],
    [
      seen("arena") && clear("arena"),
      to(
        "arena",
        about.needs_arena ? "Check the arena" : "Draw the cages if a video has several, and any zones",
      ),
    ],
    [seen("settings") && clear("settings"), to("settings", "Check the groups to compare, and the settings")],
    [hasRun && !found.outdated.length, "Run"],
    ...(about.events
      ? [[found.labels > 0, to(about.events.label, "Review the detections, and run again")]]
      : []),
    ...(about.only_behaviours ? [[found.labels > 0, to("behaviours", "Label some clips, and retrain")]] : []),
    [false, hasRun ? link("report.html", "Read the report") : "Read the report"],
  ];
  const next = all.findIndex(([done]) => !done);
  return all.map(([done, text], i) =>
    h(done ? "li.done" : "li", { ariaCurrent: i === next ? "step" : null }, text),
  );
}

export default async function study(about) {
  if (inSight().blind) return curtain();
  const [guide, results, problems] = [h("ol", { id: "steps" }), h("div"), h(".list", { id: "problems" })];
  const checking = h("progress", { ariaLabel: "Checking" });
  const method = kept(
    "method",
    select(
      "Method",
      about.methods.map((name) => [name, `Method: ${name}`]),
      undefined,
      () => {},
    ),
  );
  const validate = Object.assign(
    button("Validate", () => start("validate", method.value)),
    { hidden: true },
  );
  let asked = 0,
    answered = 0;

  // One check at a time, since each reads every recording.
  async function check() {
    if (++asked > answered + 1) return;
    checking.hidden = false;
    try {
      let found;
      while (answered < asked) {
        const upTo = asked;
        found = await get("problems", inSight());
        answered = upTo - (upTo < asked);
      }
      draw(found);
    } finally {
      [answered, checking.hidden] = [asked, true];
    }
  }

  function draw(found) {
    const isPage = (name) => name in PAGES;
    guide.replaceChildren(...steps(about, found));
    said.hidden = !recall("added", []).length;
    validate.hidden = !found.labels;
    results.replaceChildren(
      h(
        "div",
        { id: "outdated" },
        found.outdated.map((text) => h("p.bad", {}, text)),
      ),
      h(
        ".row",
        {},
        found.results.filter(isPage).map((name) => h("strong", {}, link(name, PAGES[name]))),
      ),
      h(
        ".row",
        {},
        found.results.filter((name) => !isPage(name)).map((name) => link(name)),
      ),
    );
    problems.replaceChildren(
      ...(found.problems.length ? found.problems.map(line("p.bad")) : [h("p", {}, "None found.")]),
      ...found.notes.map(line("p.quiet")),
    );
  }

  const said = h(
    ".card",
    { hidden: !recall("added", []).length },
    h(
      ".row",
      {},
      h("h2", {}, "What the files showed"),
      button("Dismiss", () => {
        remember("added", null);
        said.hidden = true;
      }),
    ),
    h(".list", {}, recall("added", []).map(line("p.quiet"))),
  );
  const table = await recordingsTable(check),
    files = filesForm(about);
  check();
  const screen = h(
    ".columns",
    {},
    table.element,
    h(
      ".stack",
      {},
      h(
        ".card",
        {},
        guide,
        h(
          ".row",
          {},
          button("Run", () => start("run", method.value), { main: true }),
          method,
          validate,
        ),
        results,
      ),
      h(".card", {}, h(".row", {}, h("h2", {}, "Problems"), checking), problems),
      said,
      h(
        "details.card",
        { open: Boolean(files.source.value) },
        h("summary", {}, "Add more files"),
        files.fields,
        files.add,
      ),
    ),
  );
  return Object.assign(screen, { update: () => Promise.all([table.reload(), check()]) });
}
