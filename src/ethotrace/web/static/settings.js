// What is compared, every other setting of the study, and which trained models it uses.

import { capital, field, h, refresh, seconds, select, simple, words } from "./dom.js";
import { editFiles } from "./history.js";
import { get, post } from "./server.js";
import { curtain, inSight } from "./sight.js";
import { kept, remember } from "./store.js";

const NAMES = {
  trial_limit_s: "Time limit of every trial (s)",
  duration_s: "Time to analyse of every recording (s)",
  title: "Title",
};
const CHOSEN = ["by", "reference", "strata", "cluster", "paired"].map((name) => `compare.${name}`);
const MODELS = { default: "The trained model", shape: "The shape model", motifs: "The named motifs" };

function nameOf(place) {
  if (place[0] === "phase_limits_s") return `Time limit in ${words(place[1])} (s)`;
  if (place[0] === "labels") return `The label “${place[1]}” means`;
  return NAMES[place[0]] ?? place.map(capital).join(": ");
}

// What was typed, as the kind of value that the setting holds. Nothing restores the default.
function typedValue(text, { place, is_list, is_text }) {
  const one = (part) => {
    if (is_text) return part;
    if (place.some((name) => name.endsWith("_s"))) return seconds(part);
    return Number.isNaN(Number(part)) ? part : Number(part);
  };
  if (!text.trim()) return null;
  return is_list ? text.split(",").map((part) => one(part.trim())) : one(text.trim());
}

const save = (...changes) =>
  editFiles(
    nameOf(changes[0][0]),
    "settings",
    changes.map(([place, value]) => ({ place, value })),
    { query: inSight() },
  );

function check(text, checked, change) {
  const box = h("input", { type: "checkbox", checked, onchange: () => change(box.checked).finally(refresh) });
  return h("label.check", {}, box, text);
}

function setting(known) {
  const { place, value, default: usual } = known;
  if (typeof usual === "boolean") return check(nameOf(place), value ?? usual, (on) => save([place, on]));
  const [text, placeholder] = [value, usual].map((one) => [one ?? []].flat().join(", ")),
    draft = `setting ${place}`;
  const input = kept(draft, h("input", { value: text, placeholder }));
  input.classList.toggle("unsaved", input.value !== text);
  input.addEventListener("input", () => input.classList.add("unsaved"));
  const commit = async () => {
    const typed = input.value;
    await save([place, typedValue(typed, known)]);
    if (input.value !== typed) return;
    remember(draft, null);
    input.classList.remove("unsaved");
  };
  input.onchange = commit;
  input.onkeydown = ({ key }) => (key === "Enter" ? commit() : undefined); // a draft from before is no change
  return field(nameOf(place), input);
}

function comparison(fields, factors) {
  const stated = (name) => {
    const { value, default: usual } = fields.find(({ place }) => place.join(".") === `compare.${name}`);
    return value ?? usual;
  };
  const [by, strata] = ["by", "strata"].map((name) => stated(name).map(simple));
  const columns = [...new Set([...by, ...strata, ...Object.keys(factors)])];
  const referenceOf = (name) => stated("reference").find((level) => factors[name]?.includes(level));
  const references = (names, changed = {}) => [
    ["compare", "reference"],
    names.map((name) => changed[name] ?? referenceOf(name)).filter(Boolean),
  ];
  const toggled = (list, name, on) => (on ? [...list, name] : list.filter((other) => other !== name));
  const choice = (text, none, options, value, change) =>
    field(
      text,
      select(text, [["", none], ...options.map((one) => [one, one])], value ?? "", (one) =>
        change(one).finally(refresh),
      ),
    );
  const asFactor = (name) => async (on) => {
    const chosen = toggled(by, name, on);
    if (!chosen.length)
      throw new Error("Tick another column first, since groups are made from at least one.");
    await save([["compare", "by"], chosen], references(chosen));
  };
  const asStratum = (name) => (on) => save([["compare", "strata"], toggled(strata, name, on)]);
  const others = columns.filter((name) => !by.includes(name));
  const group = (legend, boxes) => h("fieldset", {}, h("legend.quiet", {}, legend), boxes);
  return h(
    ".card",
    {},
    h("h2", {}, "Groups to compare"),
    group(
      "Compare by these columns. Several are crossed",
      columns.map((name) => check(name, by.includes(name), asFactor(name))),
    ),
    by.map((name) =>
      choice(
        `Reference for ${name}`,
        "A name such as control, or else the first",
        factors[name] ?? [],
        referenceOf(name),
        (level) => save(references(by, { [name]: level })),
      ),
    ),
    check("Paired: each animal was in several groups", stated("paired"), (on) =>
      save([["compare", "paired"], on]),
    ),
    choice(
      "Animals are not independent within",
      "Nothing",
      others,
      stated("cluster") && simple(stated("cluster")),
      (name) => save([["compare", "cluster"], name || null]),
    ),
    group(
      "Compare within each level of",
      others.map((name) => check(name, strata.includes(name), asStratum(name))),
    ),
  );
}

function model({ name, versions }) {
  const options = [["", "None"], ...versions.map(({ file, saved }) => [file, `Saved ${saved}`])],
    text = MODELS[name] ?? `The model of ${name}`;
  const choose = (file) => post("models", { name, file: file || null }).finally(refresh);
  return field(text, select(text, options, versions.find(({ used }) => used)?.file ?? "", choose));
}

export default async function settings() {
  if (inSight().blind) return curtain();
  const [{ fields, factors }, models] = await Promise.all([get("settings", inSight()), get("models")]);
  const isMain = ({ place }) => place[0] in NAMES || ["phase_limits_s", "labels"].includes(place[0]),
    others = fields.filter((one) => !isMain(one) && !CHOSEN.includes(one.place.join(".")));
  const trained = h(".card");
  function list(found) {
    trained.hidden = !found.length;
    trained.replaceChildren(
      h("h2", {}, "Models"),
      h(
        "p.quiet",
        {},
        "Each training keeps the model that it replaces. The next run uses what is chosen here.",
      ),
      ...found.map(model),
    );
  }
  list(models);
  remember("checked settings", true);
  const screen = h(
    ".columns.even",
    {},
    h(".stack", {}, comparison(fields, factors), trained),
    h(
      ".stack",
      {},
      h(".card", {}, h("h2", {}, "The whole study"), fields.filter(isMain).map(setting)),
      h(
        "details.card",
        {},
        h("summary", {}, "Further settings"),
        h("p.quiet", {}, "An empty field has its default."),
        others.map(setting),
      ),
      h("a", { href: "#study" }, "Back to the study, to run it"),
    ),
  );
  return Object.assign(screen, {
    update: async (cause) => (cause === "undo" ? refresh() : list(await get("models"))),
  });
}
