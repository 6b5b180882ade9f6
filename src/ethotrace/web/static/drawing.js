// Drawing the parts of an arena with the pointer. A drawing has a `wall`, and the other parts under their own names.

import { BLUE, edgeOf, middleOf, ORANGE, sectorEdge } from "./canvas.js";
import { button, h, select, swatch } from "./dom.js";

export const PARTS = {
  wall: ["Wall", BLUE],
  goal: ["Goal", ORANGE],
  old_goal: ["Old goal", "#e69f00"],
  sector: ["Shock sector", ORANGE],
  zones: ["Zone", "#009e73"],
  ignore: ["Ignore", "#cc79a7"],
  perspective: ["Tilt", "#56b4e9"],
  template: ["Template", "#009e73"],
};
const LEAST_DRAG = 10; // in pixels of the canvas; anything less is a stray click
const DEGREES = 180 / Math.PI;

export function asDrawing({ shape, centre, radius, corners, ...rest } = {}) {
  return { zones: [], ignore: [], ...rest, ...(shape && { wall: { shape, centre, radius, corners } }) };
}

export function asArena({ wall, ...rest }) {
  if (!wall) throw new Error("Draw the wall first.");
  const scaled = rest.perspective || rest.ruler;
  if (rest.perspective && !rest.perspective.sides_cm.every(Boolean))
    throw new Error("Under Tilt, give the real lengths of the first two sides that you clicked along.");
  return { ...wall, ...rest, ...(scaled && { width_cm: undefined, unit: undefined }) };
}

export const regionsOf = (drawing) =>
  Object.keys(PARTS).flatMap((kind) => [drawing[kind] ?? []].flat().map((region) => [kind, region]));

export function paint(surface, drawing, faint) {
  for (const [kind, region] of regionsOf(drawing)) {
    const edge = kind === "sector" ? drawing.wall && sectorEdge(drawing.wall, region) : edgeOf(region);
    if (!edge) continue;
    surface.line(edge, faint ?? PARTS[kind][1], faint ? 2 : 4, {
      closed: true,
      dashed: Boolean(faint) || kind === "ignore",
    });
    if (region.name && !faint) surface.text(middleOf(region), region.name, PARTS[kind][1], 28);
  }
}

// The drawing with one more region, or with this one in place of the only one of its kind.
export function withRegion(drawing, kind, region) {
  if (kind === "perspective")
    return { ...drawing, ruler: undefined, perspective: { corners: region.corners, sides_cm: [null, null] } };
  if (kind === "template")
    return { ...drawing, zones: region.zones, wall: asDrawing(region).wall ?? drawing.wall };
  if (!Array.isArray(drawing[kind])) return { ...drawing, [kind]: region };
  let number = drawing.zones.length + 1;
  while (drawing.zones.some(({ name }) => name === `zone ${number}`)) number++;
  return {
    ...drawing,
    [kind]: [...drawing[kind], kind === "zones" ? { ...region, name: `zone ${number}` } : region],
  };
}

// The region of a drag from one point to another.
export function dragged(drawing, kind, form, from, to, round) {
  if (kind === "sector") {
    if (!drawing.wall) throw new Error("Draw the wall first.");
    const [x, y] = middleOf(drawing.wall),
      [first, last] = [from, to].map((point) => Math.atan2(point[1] - y, point[0] - x) * DEGREES),
      swept = ((last - first + 540) % 360) - 180;
    return {
      ...drawing.sector,
      angle_deg: Math.round(first + swept / 2),
      width_deg: Math.max(1, Math.round(Math.abs(swept))),
    };
  }
  const circle = { centre: from, radius: round(Math.hypot(to[0] - from[0], to[1] - from[1])) };
  if (kind.endsWith("goal")) return circle;
  return form === "circle" ? { shape: form, ...circle } : { shape: "rectangle", corners: [from, to] };
}

export const isNear = (surface, a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) * surface.scale[0] < LEAST_DRAG;

// A region's numbers can be typed too, for precision and for the keyboard. `change` gets a function that edits it.
// `points` are the names of the fixed points of the files.
export function regionForm([kind, region], change, remove, points) {
  const [title, colour] = PARTS[kind];
  const number = (name, owner, key) =>
    h(
      "label",
      {},
      `${name} `,
      h("input.short", {
        type: "number",
        step: "any",
        value: owner(region)[key] ?? "",
        ariaLabel: `${title} ${name}`,
        oninput: ({ target }) =>
          change((own) => (owner(own)[key] = target.value === "" ? undefined : Number(target.value))),
      }),
    );
  const itself = (own) => own,
    pair = (owner, mark = "") => ["x", "y"].map((name, axis) => number(name + mark, owner, axis));
  const numbers =
    kind === "sector"
      ? Object.entries({ angle: "angle_deg", width: "width_deg", inner: "inner", outer: "outer" }).map(
          ([name, key]) => number(name, itself, key),
        )
      : region.centre
        ? [...pair((own) => own.centre), number("radius", itself, "radius")]
        : region.corners.flatMap((_, i) => pair((own) => own.corners[i], i + 1));
  const name = h("input", {
    value: region.name,
    size: 12,
    ariaLabel: "Zone name",
    oninput: () => change((own) => (own.name = name.value)),
  });
  const choice = (text, key, options) =>
    h(
      "label",
      {},
      `${text} `,
      select(`Zone ${text}`, options, region[key] ?? options[0][0], (value) =>
        change((own) => (own[key] = value || undefined)),
      ),
    );
  const ofZone = () => [
    choice("entered by", "by", [
      ["centre", "the centre"],
      ["nose", "the nose"],
      ["body", "the whole body"],
    ]),
    number("margin (cm)", itself, "within_cm"),
    region.centre &&
      points.length > 0 &&
      choice("centred on", "at", [["", "its place"], ...points.map((point) => [point, point])]),
  ];
  const sides = () =>
    ["first", "second"].map((side, i) => number(`${side} side (cm)`, (own) => own.sides_cm, i));
  return h(
    "details",
    { open: kind === "perspective" && !region.sides_cm.every(Boolean) },
    h("summary", {}, swatch(colour), region.name ?? title),
    h(
      ".row",
      {},
      kind === "zones" && [name, ...ofZone()],
      kind === "perspective" && sides(),
      numbers,
      button("Remove", remove),
    ),
  );
}
