// Labelling segments, one key each. The model's answer is not shown, so that it cannot sway the rater.

import { BLUE, Surface } from "./canvas.js";
import { button, h, select, words } from "./dom.js";
import { guide } from "./guides.js";
import { start } from "./job.js";
import { change, deliver } from "./outbox.js";
import { drawPool, notRun, stretch } from "./pool.js";
import { get, remembering, user } from "./server.js";

const AHEAD = 3;
const filters = { state: "new", label: "", below: 1.01, animal: "" };

export default async function label() {
  const { trials, colours, classes } = await get("trials");
  if (!trials.length) return notRun();
  const load = remembering((key) => get(`trials/${key}`), 30),
    byKey = new Map(trials.map((trial) => [trial.key, trial]));
  const pool = new Surface("canvas.floor", "The segment", 1000, 1000);
  const [title, detail, count, choices] = [
    h("h2", { id: "segment" }),
    h("p.quiet"),
    h("span.quiet"),
    h(".choices"),
  ];
  const done = []; // the steps that can be undone
  let queue, index, shown, first; // `first` is the first of two answers

  async function open(wanted) {
    [index, shown, first] = [wanted, null, null];
    const segment = queue[index],
      trial = segment && (await load(segment.key));
    if (index !== wanted) return;
    count.textContent = `${done.filter((step) => step.added).length} labelled now`;
    pool.element.hidden = !segment;
    if (segment) {
      const points = stretch(trial.path, segment.start_s, segment.end_s);
      drawPool(pool, trial);
      pool.line(points, BLUE, 7);
      pool.dot(points[0], BLUE, 12);
    }
    title.textContent = segment
      ? `${byKey.get(segment.key).title}: ${segment.start_s.toFixed(1)} to ${segment.end_s.toFixed(1)} s`
      : "No more segments here";
    detail.textContent = segment
      ? byKey.get(segment.key).detail || "The dot marks the start."
      : "Change the filters, or retrain for new suggestions.";
    if (segment?.mine) detail.textContent = `You said: ${words(segment.mine.label)}.`;
    shown = segment;
    drawChoices();
    for (const { key } of queue.slice(index + 1, index + 1 + AHEAD)) load(key);
  }

  function choose(name, { shiftKey }) {
    if (!shown) return;
    if (shiftKey && !first) {
      first = name;
      drawChoices();
      return;
    }
    const { key, start_s, end_s, mine } = shown,
      answer = first && first !== name ? `${first}+${name}` : name;
    shown.mine = { recording: key, start_s, end_s, label: answer, rater: user.rater };
    change([shown.mine], mine ? [mine] : []);
    done.push({ segment: shown, added: shown.mine, replaced: mine });
    open(index + 1);
  }

  function undo() {
    const { segment, added, replaced } = done.pop() ?? {};
    if (added) {
      change(replaced ? [replaced] : [], [added]);
      segment.mine = replaced;
    }
    if (segment && !queue.includes(segment)) queue.splice(index, 0, segment);
    if (segment) open(queue.indexOf(segment));
  }

  function drawChoices() {
    choices.replaceChildren(
      ...(classes.length ? [] : [h("p.quiet", {}, "Add your own classes below.")]),
      ...classes.map((name, i) => {
        const choice = button(h("span", {}, words(name)), (event) => choose(name, event), {
          key: i < 10 ? `${(i + 1) % 10}` : undefined,
        });
        choice.prepend(guide(name, colours[name]));
        return Object.assign(choice, { ariaPressed: name === first });
      }),
    );
  }

  async function refill() {
    await deliver();
    queue = await get("segments", filters);
    await open(0);
  }

  const filter = (key, name, options) =>
    select(name, options, filters[key], (value) => {
      filters[key] = value;
      refill();
    });
  const added = h("input", { placeholder: "A class of your own", ariaLabel: "New class" });
  added.onchange = () => {
    const name = added.value
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .replaceAll(" ", "_");
    if (name && !classes.includes(name)) classes.push(name);
    added.value = "";
    added.blur();
    drawChoices();
  };
  await refill();
  return h(
    ".stack",
    {},
    h(
      ".row",
      {},
      filter("state", "Which", [
        ["new", "Unlabelled, most useful first"],
        ["others", "Labelled by others"],
        ["mine", "Labelled by me"],
      ]),
      filter("label", "Class", [
        ["", "Any class"],
        ...classes.map((name) => [name, `Model says ${words(name)}`]),
      ]),
      filter("below", "Confidence", [
        [1.01, "Any confidence"],
        ...[0.9, 0.7, 0.5].map((level) => [level, `Under ${100 * level}% sure`]),
      ]),
      filter("animal", "Animal", [
        ["", "Any animal"],
        ...[...new Set(trials.map(({ animal }) => animal))].map((name) => [name, name]),
      ]),
    ),
    h(
      ".columns.labelling",
      {},
      h(".card", {}, h(".row", {}, title, count), detail, pool.element),
      h(
        ".card.stack",
        {},
        choices,
        h("span.quiet", {}, "If either of two is right, hold Shift for the first."),
        h(
          ".row",
          {},
          button(
            "Skip",
            () => {
              if (!shown) return;
              done.push({ segment: shown });
              open(index + 1);
            },
            { key: "s" },
          ),
          button("Undo", undo, { key: "u" }),
          button("Retrain", () => start("train"), { main: true }),
        ),
        added,
      ),
    ),
  );
}
