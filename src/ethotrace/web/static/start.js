// Making a study from a folder of recordings, or adding more to one.

import { button, field, h, refresh, select, showError, suggesting } from "./dom.js";
import { watch } from "./job.js";
import { get, post } from "./server.js";
import { allowSight } from "./sight.js";
import { kept, user } from "./store.js";

const ASSAYS = {
  watermaze: "Water maze",
  emesis: "Emesis",
  openfield: "Open field",
  avoidance: "Place avoidance",
  behaviour: "Behaviours of your own",
  plusmaze: "Elevated plus maze",
  novelobject: "Novel object",
  ymaze: "Y maze",
};

// A field for a path, which offers the folders with which it could go on.
function folderField(text, name, value = "") {
  const input = kept(
    name,
    h("input", { value, placeholder: "Type the path, or copy it from your file manager" }),
  );
  const list = suggesting(input, []);
  input.addEventListener("input", async () =>
    list.replaceChildren(
      ...(await get("folders", { typed: input.value })).map((value) => h("option", { value })),
    ),
  );
  return [input, [field(text, input), list]];
}

async function moveTo(folder, isNew) {
  user.study = (await post("folder", { folder, new: isNew })).id;
}

// `prepare` is awaited before the files are added.
export function filesForm(about, prepare = () => {}) {
  const [source, sourceField] = folderField(
    "Folder of videos or exports, or an Rtrack or RODA project",
    "source",
  );
  const pattern = kept("pattern", h("input", { placeholder: "{group}_{animal}_d{day}_t{trial}" }));
  const [fps, width] = ["fps", "width"].map((name) =>
    kept(name, h("input.short", { type: "number", min: 0, step: "any" })),
  );
  const options = about.assays.map((name) => [name, ASSAYS[name] ?? name]);
  const assay = select("Assay", options, about.assay, () => {});
  async function add() {
    showError(null);
    await prepare();
    allowSight();
    await post("files", {
      sources: source.value,
      assay: assay.value,
      pattern: pattern.value || null,
      fps: Number(fps.value) || null,
      width_cm: Number(width.value) || null,
    });
    if (!(await watch()).summary) return;
    source.clear();
    if (about.assay) refresh();
  }
  return {
    source,
    fields: [
      ...sourceField,
      !about.assay && field("Assay", kept("assay", assay)),
      field("What the file names hold (optional)", pattern),
      !about.assay && field("The arena’s real width in cm (optional)", width),
      field("Frame rate, if the exports state none", fps),
    ],
    add: button("Add files", add, { main: !about.assay }),
  };
}

export default function start(about) {
  const [home, homeField] = folderField("A folder for the study", "home", about.named ? about.folder : "");
  const [other, otherField] = folderField("Its folder", "other");
  const form = filesForm(about, () => moveTo(home.value, true));
  const beside = (source) => source && `${source.trim().replace(/^"|[\\/"]+$/g, "")}-study`;
  let proposed = beside(form.source.value);
  home.value ||= proposed;
  form.source.addEventListener("input", () => {
    if (home.value === proposed) home.value = proposed = beside(form.source.value);
  });
  async function open() {
    await moveTo(other.value, false);
    location.replace(location.pathname);
  }
  const screen = h(
    ".card.empty.start",
    {},
    h("h2", {}, "Start a study"),
    h("p.quiet", {}, "Say where your recordings are. They stay where they are, unchanged."),
    form.fields,
    homeField,
    form.add,
    h("details", {}, h("summary", {}, "Or open a study that you have"), otherField, button("Open", open)),
  );
  const update = async () => (await get("about")).assay && refresh();
  return Object.assign(screen, { update });
}
