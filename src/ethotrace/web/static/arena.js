// Drawing the arena over a frame or over the paths. The drawing is a draft until it is saved.

import { bounds, edgeOf, FAINT, INK, picture, Surface } from "./canvas.js";
import { button, counted, empty, field, h, refresh, remedyOf, select, working } from "./dom.js";
import {
  asArena,
  asDrawing,
  dragged,
  isNear,
  PARTS,
  paint,
  regionForm,
  regionsOf,
  withRegion,
} from "./drawing.js";
import { editFiles, record, snapshot } from "./history.js";
import { pointAt } from "./point.js";
import { previews } from "./previews.js";
import { ask, get } from "./server.js";
import { kept, recall, remember } from "./store.js";

const HINTS = {
  circle: "Drag from the centre to the edge.",
  rectangle: "Drag from corner to corner.",
  polygon: "Click each corner in turn, and then the first again.",
};
const TILT = {
  clicks: 4,
  instruction: "If the camera was tilted, click the four corners of a real rectangle on the floor, in order.",
};
const LEAST_WALL = 0.05; // of the picture's width: a shorter drag is a slip, and leaves the wall as it is
const CHOSEN = "arena shown";

function scopesOf(recording, recordings) {
  const sharing = recordings.filter(({ arena }) => arena === recording.arena),
    thatDay = sharing.filter(({ occasion }) => occasion === recording.occasion);
  return [
    ["shared", `The ${counted(sharing.length, "recording")} with this arena`],
    ...(recording.arena
      ? [
          sharing.length > 1 && ["recording", "This recording only"],
          recording.day &&
            thatDay.length < sharing.length && [
              "day",
              `The ${counted(thatDay.length, "recording")} of day ${recording.day}`,
            ],
          recording.video && ["cage", "Another cage in this video"],
        ].filter(Boolean)
      : []),
  ];
}

export default async function arena(about) {
  const known = await get("arenas"),
    recording = known.recordings.find(({ key }) => key === recall(CHOSEN)) ?? known.recordings[0];
  if (!recording) return empty("No recordings", "The Study screen says what is wrong with them.");
  remember(CHOSEN, recording.key);
  const options = known.recordings.map(({ key, title, arena }) => [
    key,
    arena ? `${title} (${arena})` : title,
  ]);
  const which = field(
    "Recording",
    select("Recording", options, recording.key, (key) => {
      remember(CHOSEN, key);
      refresh();
    }),
  );
  try {
    const backdrop = await get(`backdrop/${recording.key}`);
    remember("checked arena", true);
    return editor(about, known, recording, which, {
      ...backdrop,
      image: backdrop.picture && (await picture(backdrop.picture)),
    });
  } catch (error) {
    return h(".card.empty", {}, which, h("p.bad", {}, error.message, " ", remedyOf(error)));
  }
}

function editor(about, known, recording, which, { image, paths = [], up, sites = {}, unaligned }) {
  const [draft, corners] = [`drawing of ${recording.arena}`, `corners of ${recording.arena}`],
    saved = asDrawing(known.arenas[recording.arena]);
  const drawing = () => recall(draft, structuredClone(saved));
  const box = image
      ? [0, 0, image.width, image.height]
      : bounds([...paths.flat(), ...Object.values(sites), ...(saved.wall ? edgeOf(saved.wall) : [])], 0.1),
    [wide, high] = [box[2] - box[0], box[3] - box[1]];
  const surface = new Surface(
    "canvas.floor.drawing",
    "The arena",
    1200,
    Math.min(1200, (1200 * high) / wide),
  );
  const digits = Math.max(0, 3 - Math.floor(Math.log10(wide))),
    round = (value) => Number(value.toFixed(digits));
  const [hint, status, parts, shots] = [
    h("p.quiet"),
    h("span.quiet", { role: "status" }),
    h(".list"),
    h(".previews"),
  ];
  const offered = ["wall", "zones", "ignore", ...about.arena_parts, about.template && "template"],
    kinds = Object.keys(PARTS).filter((kind) =>
      kind === "perspective" ? !offered.includes("sector") : offered.includes(kind),
    );
  // The tools that take a set number of clicks.
  const CLICKED = { perspective: TILT, template: about.template };
  const form = kept(
    "form",
    select(
      "Shape",
      Object.keys(HINTS).map((name) => [name, name]),
      saved.wall?.shape ?? "circle",
      () => choose(tool),
    ),
  );
  let tool = recall("tool", about.template && !saved.zones.length ? "template" : "wall"),
    typing;
  const formNow = () =>
    CLICKED[tool] ? "polygon" : tool.endsWith("goal") || tool === "sector" ? "circle" : form.value;

  function draw(shown = drawing()) {
    surface.frame(box, { up });
    if (image) surface.image(image);
    for (const path of paths) surface.line(path, FAINT, 1.5);
    for (const path of paths) surface.dot(path.at(-1), INK, 4);
    for (const [point, place] of Object.entries(sites)) {
      surface.dot(place, PARTS.wall[1], 6);
      surface.text(place, point, INK);
    }
    paint(surface, saved, image ? "white" : INK);
    paint(surface, shown);
    surface.line(recall(corners, []), PARTS[tool][1], 4);
    for (const corner of recall(corners, [])) surface.dot(corner, PARTS[tool][1], 8);
    discard.hidden = !recall(draft);
    finish.hidden = recall(corners, []).length < 3 || Boolean(CLICKED[tool]);
    middle.hidden = Boolean(CLICKED[tool]);
    status.textContent = recall(draft)
      ? "Not saved yet. What is saved is dashed."
      : saved.wall
        ? "Saved"
        : "";
  }

  // Each change is a step that can be undone. All that is typed into one field in a row is one step.
  function change(text, changed, typedIn) {
    if (!typedIn || typedIn !== typing) record({ text, drafts: snapshot(draft, corners, CHOSEN) });
    typing = typedIn;
    remember(draft, changed);
    remember(corners, null);
    if (typedIn) draw();
    else list();
  }

  function list() {
    const part = ([kind], i) => {
      const name = PARTS[kind][0].toLowerCase();
      const edit = (how) => {
        const changed = drawing();
        how(regionsOf(changed)[i][1]);
        change(`changed the ${name}`, changed, document.activeElement);
      };
      const remove = () => {
        const changed = drawing(),
          region = regionsOf(changed)[i][1];
        changed[kind] = Array.isArray(changed[kind])
          ? changed[kind].filter((other) => other !== region)
          : undefined;
        change(`removed the ${name}`, changed);
      };
      return regionForm(regionsOf(drawing())[i], edit, remove, Object.keys(sites));
    };
    parts.replaceChildren(...regionsOf(drawing()).map(part));
    width.value = drawing().width_cm ?? "";
    width.disabled = Boolean(drawing().perspective || drawing().ruler);
    tie.checked = Boolean(drawing().drawn_on || drawing().anchors?.length);
    draw();
  }

  const add = (region) =>
    change(`drew the ${PARTS[tool][0].toLowerCase()}`, withRegion(drawing(), tool, region));
  const closePolygon = () => add({ shape: "polygon", corners: recall(corners) });

  async function finishClicks(clicks) {
    try {
      add(tool === "template" ? await ask("template", clicks) : { corners: clicks });
    } finally {
      remember(corners, null);
      draw();
    }
  }

  function addCorner(point) {
    const before = recall(corners, []);
    if (before.length + 1 === CLICKED[tool]?.clicks) return finishClicks([...before, point]);
    if (
      !CLICKED[tool] &&
      before.length >= 3 &&
      [before[0], before.at(-1)].some((corner) => isNear(surface, corner, point))
    )
      return closePolygon();
    record({ text: "added a corner", drafts: snapshot(corners, CHOSEN) });
    remember(corners, [...before, point]);
    draw();
  }

  surface.onDrag(
    (exact) => {
      if (formNow() === "polygon") addCorner(exact.map(round));
      else
        return (to) =>
          draw(
            withRegion(
              drawing(),
              tool,
              dragged(drawing(), tool, formNow(), exact.map(round), to.map(round), round),
            ),
          );
    },
    (from, to) => {
      const isSlip = tool === "wall" && Math.hypot(to[0] - from[0], to[1] - from[1]) < LEAST_WALL * wide;
      if (isSlip || isNear(surface, from, to)) draw();
      else add(dragged(drawing(), tool, formNow(), from.map(round), to.map(round), round));
    },
  );
  function addInMiddle() {
    const middle = [round(box[0] + wide / 2), round(box[1] + high / 2)];
    const [from, to] =
      tool === "sector"
        ? [-1, 1].map((side) => [middle[0] + wide, middle[1] + side * 0.58 * wide])
        : [middle, middle.map((x) => round(x + wide / 40))];
    add(dragged(drawing(), tool, formNow(), from, to, round));
  }

  const tools = kinds.map((kind, i) => button(PARTS[kind][0], () => choose(kind), { key: `${i + 1}` }));
  function choose(kind) {
    if (kind !== tool || formNow() !== "polygon") remember(corners, null);
    tool = kind;
    remember("tool", kind);
    for (const [i, one] of tools.entries()) one.ariaPressed = kinds[i] === kind;
    const how =
      CLICKED[kind]?.instruction ??
      (kind === "sector" ? "Drag across the sector, from one side to the other." : HINTS[formNow()]);
    hint.textContent = `${how} ${image ? "" : "Dots mark where paths end."}`;
    draw();
  }

  const width = h("input.short", {
    type: "number",
    min: 0,
    step: "any",
    oninput: () =>
      change("changed the width", { ...drawing(), width_cm: Number(width.value) || undefined }, width),
  });
  // One drawing serves recordings in which the arena lies differently, if it is tied to something that they all show.
  const anchors = Object.entries(sites).map(([point, at]) => ({ point, at })),
    untied = { drawn_on: undefined, anchors: undefined, ruler: undefined };
  const tie = h("input", {
    type: "checkbox",
    onchange: () =>
      change("changed what the arena follows", {
        ...drawing(),
        ...(!tie.checked ? untied : image ? { drawn_on: recording.key } : { anchors }),
      }),
  });
  const tying = image ? "Find it again in each video, if it moved" : "Tie it to the files’ fixed points";
  const name = kept("new arena", h("input", { size: 14 })),
    naming = field("A name for the new arena", name);
  const scopes = scopesOf(recording, known.recordings),
    scope = kept(`scope of ${recording.key}`, select("Save for", scopes, undefined, askName));
  scope.value ||= "shared";
  function askName() {
    naming.hidden = scope.value === "shared";
  }

  async function save() {
    const body = {
      arena: asArena({ ...drawing(), ...(unaligned && scope.value !== "shared" && untied) }),
      recording: recording.key,
      scope: scope.value,
      name: name.value,
    };
    const drafts = snapshot(draft, CHOSEN, "new arena", `scope of ${recording.key}`);
    const answer = await editFiles("saved the arena", "arenas", body, { drafts });
    for (const input of [name, scope]) input.clear();
    remember(draft, null);
    if (body.scope === "cage")
      remember(CHOSEN, (await get("arenas")).recordings.find(({ arena }) => arena === answer.name)?.key);
    refresh();
  }
  async function preview() {
    shots.replaceChildren(working("Finding the animal…"));
    const tried = drawing().wall && asArena(drawing());
    shots.replaceChildren(
      ...(await previews(recording.key, [0.1, 0.35, 0.65, 0.9], { arena: tried }).finally(() =>
        shots.replaceChildren(),
      )),
    );
  }
  const discard = button("Discard", () => change("discarded the drawing", null)),
    middle = button("Add in the middle", addInMiddle, { key: "a" }),
    finish = button("Finish the polygon", closePolygon, { key: "f" });

  choose(tool);
  list();
  askName();
  const screen = h(
    ".columns",
    {},
    h(".card", {}, h(".row", {}, tools, form, middle, finish), hint, surface.element),
    h(
      ".stack",
      {},
      h(
        ".card",
        {},
        which,
        field("Real width (cm)", width),
        (image || anchors.length > 1) && h("label.check", {}, tie, ` ${tying}`),
        unaligned &&
          h(
            "p.bad",
            {},
            "The arena was not found in this recording. Draw it, and save it for this one only.",
          ),
        parts,
        scopes.length > 1 && field("Save for", scope),
        naming,
        h(".row", {}, button("Save", save, { key: "s", main: true }), discard, status),
        h("p", {}, h("a", { href: "#study" }, "Back to the study")),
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
  return Object.assign(screen, { update: (cause) => cause === "undo" && refresh() });
}
