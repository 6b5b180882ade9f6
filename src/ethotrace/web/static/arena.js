// Drawing the arena over a frame or over the paths.

import { BLUE, bounds, edgeOf, FAINT, INK, ORANGE, picture, Surface } from "./canvas.js";
import { button, empty, field, h, select, showError } from "./dom.js";
import { pointAt } from "./point.js";
import { previews } from "./previews.js";
import { get, post } from "./server.js";

const COLOURS = { wall: BLUE, goal: ORANGE, old_goal: "#e69f00", zones: "#009e73", ignore: "#cc79a7" };
const TOOLS = { wall: "Wall", goal: "Goal", old_goal: "Old goal", zones: "Zone", ignore: "Ignore" };
const HINTS = {
  circle: "Drag from the centre to the edge.",
  rectangle: "Drag from corner to corner.",
  polygon: "Click each corner in turn.",
};
let chosen;

export default async function arena(about) {
  const known = await get("arenas"),
    recording = known.recordings.find(({ key }) => key === chosen) ?? known.recordings[0];
  if (!recording) return empty("No recordings", "The Study screen says what is wrong with them.");
  const backdrop = await get(`backdrop/${recording.key}`),
    image = backdrop.picture && (await picture(backdrop.picture));
  const { shape, centre, radius, corners, ...drawn } = {
    zones: [],
    ignore: [],
    ...known.arenas[recording.arena],
  };
  drawn.wall = shape && { shape, centre, radius, corners };
  const box = image ? [0, 0, image.width, image.height] : bounds(backdrop.paths.flat(), 0.1);
  const surface = new Surface(
    "canvas.floor.drawing",
    "The arena",
    1200,
    Math.min(1200, (1200 * (box[3] - box[1])) / (box[2] - box[0])),
  );
  const digits = Math.max(0, 3 - Math.floor(Math.log10(box[2] - box[0]))),
    round = (value) => Number(value.toFixed(digits));
  const [hint, status, parts, shots] = [
    h("p.quiet"),
    h("span.quiet", { role: "status" }),
    h(".list"),
    h(".previews"),
  ];
  let tool = "wall",
    form = shape ?? "circle",
    growing;

  const regions = () =>
    Object.keys(TOOLS).flatMap((kind) => [drawn[kind] ?? []].flat().map((region) => [kind, region]));
  const formNow = () => (tool.endsWith("goal") ? "circle" : form);

  function draw() {
    surface.frame(box, { up: !image });
    if (image) surface.image(image);
    for (const path of backdrop.paths ?? []) surface.line(path, FAINT, 1.5);
    for (const path of backdrop.paths ?? []) surface.dot(path.at(-1), INK, 4);
    for (const [kind, region] of regions()) {
      surface.line(edgeOf(region), COLOURS[kind], 4, { closed: true, dashed: kind === "ignore" });
      if (region.name) surface.text(edgeOf(region)[0], region.name, COLOURS[kind], 28);
    }
  }

  // Each region's numbers can be typed too, for precision and for the keyboard.
  function part([kind, region]) {
    const number = (owner, key, name) =>
      h("input.short", {
        type: "number",
        step: "any",
        value: owner[key],
        ariaLabel: `${TOOLS[kind]} ${name}`,
        title: name,
        oninput: (event) => {
          owner[key] = Number(event.target.value);
          changed(false);
        },
      });
    const numbers = region.centre
      ? [number(region.centre, 0, "x"), number(region.centre, 1, "y"), number(region, "radius", "radius")]
      : region.corners.flatMap((corner, i) => [
          number(corner, 0, `x${i + 1}`),
          number(corner, 1, `y${i + 1}`),
        ]);
    const name =
      kind === "zones"
        ? h("input", {
            value: region.name,
            size: 12,
            ariaLabel: "Zone name",
            oninput: (event) => {
              region.name = event.target.value;
              changed(false);
            },
          })
        : TOOLS[kind];
    const remove = () => {
      drawn[kind] = Array.isArray(drawn[kind]) ? drawn[kind].filter((other) => other !== region) : undefined;
      changed();
    };
    const swatch = h("span.swatch");
    swatch.style.background = COLOURS[kind];
    return h(
      "details",
      {},
      h("summary", {}, swatch, region.name ?? TOOLS[kind]),
      h(".row", {}, kind === "zones" && name, numbers, button("Remove", remove)),
    );
  }

  function changed(rebuild = true) {
    status.textContent = "Not saved yet";
    if (rebuild) parts.replaceChildren(...regions().map(part));
    draw();
  }

  function begin(point) {
    const region =
      formNow() === "circle"
        ? { centre: point, radius: round((box[2] - box[0]) / 30) }
        : { corners: formNow() === "polygon" ? [point] : [point, [...point]] };
    if (!tool.endsWith("goal")) region.shape = formNow();
    if (tool === "zones") region.name = `zone ${drawn.zones.length + 1}`;
    if (Array.isArray(drawn[tool])) drawn[tool].push(region);
    else drawn[tool] = region;
    changed();
    return region;
  }

  surface.onDrag((exact) => {
    const point = exact.map(round);
    if (growing) {
      growing.corners.push(point);
      changed();
      return;
    }
    const region = begin(point);
    if (region.shape === "polygon") {
      growing = region;
      return;
    }
    return (to) => {
      if (region.centre)
        region.radius = round(Math.hypot(to[0] - point[0], to[1] - point[1])) || region.radius;
      else region.corners[1] = to.map(round);
      changed();
    };
  });

  const tools = Object.entries(TOOLS)
    .filter(([kind]) => !kind.endsWith("goal") || about.arena_parts.includes(kind))
    .map(([kind, text], i) =>
      Object.assign(
        button(text, () => choose(kind), { key: `${i + 1}` }),
        { kind },
      ),
    );
  function choose(kind) {
    [tool, growing] = [kind, null];
    for (const one of tools) one.ariaPressed = one.kind === kind;
    hint.textContent = `${HINTS[formNow()]} ${image ? "" : "Dots mark where paths end."}`;
  }

  const width = h("input.short", {
    type: "number",
    min: 0,
    step: "any",
    value: drawn.width_cm ?? "",
    oninput: () => changed(false),
  });
  const limit = h("input.short", {
    type: "number",
    min: 0,
    step: "any",
    value: known.trial_limit_s ?? "",
    oninput: () => changed(false),
  });
  const own = h("input", { placeholder: "Its name", size: 14 });
  async function save() {
    if (!drawn.wall) throw new Error("Draw the wall first.");
    const { wall, ...rest } = drawn,
      name = own.value.trim();
    const body = {
      arena: { ...wall, ...rest, width_cm: Number(width.value) || null },
      trial_limit_s: Number(limit.value) || null,
    };
    await post(
      "arenas",
      name ? { ...body, name, only_for: recording.key } : { ...body, name: recording.arena ?? "arena" },
    );
    [recording.arena, own.value, growing, status.textContent] = [name || recording.arena, "", null, "Saved"];
    showError(null);
  }
  async function preview() {
    if (drawn.wall) await save();
    shots.replaceChildren(h("p.quiet", {}, "Finding the animal…"));
    shots.replaceChildren(...(await previews(recording.key, [0.1, 0.35, 0.65, 0.9])));
  }

  choose("wall");
  changed();
  status.textContent = "";
  const middle = () => [round((box[0] + box[2]) / 2), round((box[1] + box[3]) / 2)];
  const recordings = known.recordings.map(({ key, title, arena }) => [
    key,
    arena ? `${title} (${arena})` : title,
  ]);
  return h(
    ".columns",
    {},
    h(
      ".card",
      {},
      h(
        ".row",
        {},
        tools,
        select(
          "Shape",
          Object.keys(HINTS).map((name) => [name, name]),
          form,
          (name) => {
            form = name;
            choose(tool);
          },
        ),
        button("Add in the middle", () => begin(middle()), { key: "a" }),
      ),
      hint,
      surface.element,
    ),
    h(
      ".stack",
      {},
      h(
        ".card",
        {},
        field(
          "Recording",
          select("Recording", recordings, recording.key, (key) => {
            chosen = key;
            dispatchEvent(new Event("refresh"));
          }),
        ),
        h(
          ".row",
          {},
          field("Real width (cm)", width),
          about.has_time_limit && field("Time limit (s)", limit),
        ),
        parts,
        recording.arena && field("Save as a new arena, for this recording only", own),
        h(".row", {}, button("Save", save, { key: "s", main: true }), status),
      ),
      recording.video &&
        h(
          ".card",
          {},
          button("Preview the silhouette", preview, { key: "p" }),
          shots,
          h(
            "p.quiet",
            {},
            "Missing or wrong? ",
            h("a", { href: "#point", onclick: () => pointAt(recording.key) }, "Point at the animal"),
          ),
        ),
    ),
  );
}
