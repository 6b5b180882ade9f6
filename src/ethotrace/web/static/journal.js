// Every label that stands, to find, look at or withdraw; and how well the raters agree.

import { button, clock, counted, h, select, words } from "./dom.js";
import { changeLabels } from "./history.js";
import { delivered } from "./outbox.js";
import { WINDOW_S } from "./recording.js";
import { visit } from "./review.js";
import { get } from "./server.js";
import { kept, own, remember, user } from "./store.js";

const agreementLine = (pair) =>
  h(
    "p",
    {},
    `${pair.rater} and ${pair.other_rater} agree on ${Math.round(100 * pair.agreement)}% of ${counted(pair.spans, "span")}`,
    pair.kappa !== null && ` (κ = ${pair.kappa.toFixed(2)})`,
    ".",
  );

export default async function journal(about) {
  const reviewing = about.events?.label ?? (about.segments ? "label" : null); // behaviours have no such screen
  const [table, heading, agreement, beyond] = [h("table.labels"), h("h2"), h("div"), h("p.quiet")];
  const find = kept(
    "sought",
    h("input", { type: "search", ariaLabel: "Find", placeholder: "Animal, label or rater" }),
  );
  const whose = kept(
    own("whose"),
    select(
      "Whose",
      [
        [false, "My labels"],
        [true, "Everyone’s labels"],
      ],
      undefined,
      list,
    ),
  );
  let turn = 0,
    found;

  function withdraw(keys, text) {
    changeLabels(`withdrew ${text}`, { withdraw: keys });
    return update();
  }

  function show({ entry, label, rater, ...span }) {
    const isMine = rater === user.rater;
    // A scored span is no episode to be judged, so the look starts at its beginning.
    if (label === "scored")
      visit(reviewing, { ...span, end_s: Math.min(span.end_s, span.start_s + WINDOW_S) });
    else visit(reviewing, { ...span, listed: label, ...(isMine && { mine: label, entries: [entry] }) });
    location.hash = reviewing;
  }

  function row(label) {
    const times = `${clock(label.start_s)} to ${clock(label.end_s)}`;
    const texts = [label.title, times, words(label.label), label.rater, label.source];
    return h(
      "tr",
      {},
      texts.map((text) => h("td", {}, text)),
      h(
        "td",
        {},
        reviewing && label.key && button("Show", () => show(label)),
        " ",
        button("Withdraw", () => withdraw([label.entry], `${words(label.label)} at ${clock(label.start_s)}`)),
      ),
    );
  }

  async function list() {
    const mine = ++turn;
    table.inert = all.disabled = true;
    await delivered();
    const fresh = await get("labels", { find: find.value, everyones: whose.value });
    if (mine !== turn) return;
    found = fresh;
    const headers = ["Recording", "Time", "Label", "Rater", "From", ""].map((name) => h("th", {}, name));
    table.replaceChildren(h("tr", {}, headers), ...found.rows.map(row));
    heading.textContent = `${found.keys.length} of ${counted(found.total, "label")}`;
    beyond.textContent =
      found.rows.length < found.keys.length ? `The newest ${found.rows.length} are listed.` : "";
    [table.inert, all.disabled] = [false, !found.keys.length];
  }

  async function update() {
    await list();
    const pairs = await get("agreement");
    const none = h("p.quiet", {}, "Agreement shows here once two raters have judged the same spans.");
    agreement.replaceChildren(...(pairs.length ? pairs.map(agreementLine) : [none]));
  }

  const all = button("Withdraw all that are found", () => {
    const these = counted(found.keys.length, "label");
    if (confirm(`Withdraw ${these}?`)) return withdraw(found.keys, these);
  });
  function settle() {
    remember(own(`${reviewing} filters`), { state: "disputed" });
    remember(own(`${reviewing} place`), null);
    location.hash = reviewing;
  }
  find.addEventListener("input", list);
  await list();
  update();
  const screen = h(
    ".columns",
    {},
    h(".card", {}, h(".row", {}, heading, whose, find, all), h(".scroll", {}, table, beyond)),
    h(".card", {}, h("h2", {}, "Raters"), agreement, reviewing && button("Settle disputes", settle)),
  );
  return Object.assign(screen, { update });
}
