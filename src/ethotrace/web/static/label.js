// Labelling segments, one key each. The model's answer is not shown, so that it cannot sway the rater.

import { BLUE, Surface } from "./canvas.js";
import { button, clock, digit, h, select, simple, words } from "./dom.js";
import { guide } from "./guides.js";
import { start } from "./job.js";
import { drawPool, notRun, stretch } from "./pool.js";
import { Review } from "./review.js";
import { get } from "./server.js";
import { kept, own, recall, remember, user } from "./store.js";

const NO_FILTERS = { state: "new", label: "", below: 1.01, animal: "" };
const STATES = [
  ["new", "Unlabelled, most useful first"],
  ["others", "Labelled by others"],
  ["mine", "Labelled by me"],
  ["disputed", "Disputed between raters"],
];

function describe(segment) {
  if (!segment) return "Change the filters, or retrain for new suggestions.";
  if (segment.disputed) return `The raters said: ${segment.disputed}. Your answer settles it.`;
  if (segment.mine) return `You said: ${words(segment.mine)}.`;
  return segment.detail || "The dot marks the start.";
}

export default async function label() {
  const { trials, colours, classes: used, motifs } = await get("trials");
  if (!trials.length) return notRun();
  const byKey = new Map(trials.map((trial) => [trial.key, trial])),
    animals = [...new Set(trials.map(({ animal }) => animal))];
  // A class keeps its place, and so its key, from when it is first seen here.
  const classes = [...new Set([...recall("classes", []), ...used])];
  remember("classes", classes);
  const filters = { ...NO_FILTERS, ...recall(own("label filters")) };
  if (!animals.includes(filters.animal)) filters.animal = "";
  const pool = new Surface("canvas.floor", "The segment", 1000, 1000);
  const [title, detail, choices] = [h("h2", { id: "segment" }), h("p.quiet"), h(".choices")];
  let first; // of two answers

  const review = new Review("label", {
    list: async () => ({ queue: await get("segments", filters) }),
    load: ({ key }) => get(`trials/${key}`),
    keyOf: ({ key }) => key,
    cached: 30,
    show(segment, trial) {
      first = null;
      pool.element.hidden = !trial;
      if (trial) {
        const points = stretch(trial.path, segment.start_s, segment.end_s);
        drawPool(pool, trial);
        pool.line(points, BLUE, 7);
        pool.dot(points[0], BLUE, 12);
      }
      const known = byKey.get(segment?.key);
      title.textContent = segment
        ? `${known?.title ?? "A recording"}: ${segment.start_s.toFixed(1)} to ${segment.end_s.toFixed(1)} s`
        : "No more segments here";
      detail.textContent = describe(segment && { ...segment, detail: known?.detail });
      drawChoices();
    },
  });

  function choose(name, { shiftKey }) {
    const segment = review.shown;
    if (!segment) return;
    if (shiftKey && !first) {
      first = name;
      drawChoices();
      return;
    }
    const { key, start_s, end_s, entries = [] } = segment,
      answer = first && first !== name ? `${first}+${name}` : name;
    const given = {
      recording: key,
      start_s,
      end_s,
      label: answer,
      rater: review.raterOf(segment, user.rater),
    };
    if (segment.mine) review.pass(segment);
    return review.settle(`${words(answer)} at ${clock(start_s)}`, { add: [given], withdraw: entries }, [
      segment,
    ]);
  }

  function drawChoices() {
    choices.replaceChildren(
      ...(classes.length ? [] : [h("p.quiet", {}, "Add your own classes below.")]),
      ...classes.map((name, i) => {
        const choice = button(h("span", {}, words(name)), (event) => choose(name, event), {
          key: digit(i),
        });
        choice.prepend(guide(name, colours[name]));
        return Object.assign(choice, { ariaPressed: name === first });
      }),
    );
  }

  const filter = (key, name, options) =>
    select(name, options, filters[key], (value) => {
      filters[key] = value;
      remember(own("label filters"), filters);
      return review.restart();
    });
  const added = kept("class", h("input", { placeholder: "A class of your own", ariaLabel: "New class" }));
  added.onchange = () => {
    const name = simple(added.value);
    if (name && !classes.includes(name)) classes.push(name);
    remember("classes", classes);
    added.clear();
    added.blur();
    drawChoices();
  };
  const REPLACING =
    "Your classes will take the place of all the motifs. Under Settings you can go back. Retrain?";
  const retrain = () => (!motifs.length || confirm(REPLACING)) && start("train");
  await review.resume();
  review.element.append(
    h(
      ".row",
      {},
      filter("state", "Which", STATES),
      filter("label", "Class", [
        ["", "Any class"],
        ...classes.map((name) => [name, `Model says ${words(name)}`]),
      ]),
      filter("below", "Confidence", [
        [NO_FILTERS.below, "Any confidence"],
        ...[0.9, 0.7, 0.5].map((level) => [level, `Under ${100 * level}% sure`]),
      ]),
      filter("animal", "Animal", [["", "Any animal"], ...animals.map((name) => [name, name])]),
    ),
    h(
      ".columns.labelling",
      {},
      h(".card", {}, title, detail, pool.element),
      h(
        ".card.stack",
        {},
        choices,
        h("span.quiet", {}, "If either of two is right, hold Shift for the first."),
        h(
          ".row",
          {},
          button("Skip", () => review.skip(), { key: "s" }),
          button("Retrain", retrain, { main: true }),
        ),
        added,
      ),
    ),
  );
  return review.element;
}
