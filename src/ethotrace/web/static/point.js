// Pointing at the animal, to teach the tracker; and seeing what it then finds.

import { BLUE, ORANGE, picture, Surface, YELLOW } from "./canvas.js";
import {
  button,
  clock,
  counted,
  empty,
  field,
  h,
  refresh,
  seconds,
  select,
  showError,
  swatch,
  working,
} from "./dom.js";
import { watch } from "./job.js";
import { previews } from "./previews.js";
import { ask, get, post } from "./server.js";
import { recall, remember } from "./store.js";

const SHARES = [0.05, 0.23, 0.41, 0.59, 0.77, 0.95];
const NEAR = 14; // a click this close to another, in pixels of the canvas, removes that one if it is new
const SHOWN = "pointing place";

const same = (a, b) => ["x", "y", "at_s", "animal"].every((name) => a[name] === b[name]);

export function pointAt(key) {
  if (key !== recall(SHOWN)?.key) remember(SHOWN, { key, at_s: 0 });
}

export default async function point() {
  const [{ recordings }, untracked] = await Promise.all([get("arenas"), get("untracked")]);
  const videos = recordings.filter(({ video }) => video),
    lost = videos.filter(({ key }) => untracked.includes(key));
  const titles = Object.fromEntries(videos.map(({ key, title }) => [key, title]));
  if (!videos.length) return empty("No videos", "Every video is excluded.");
  if (recall("point shown")) pointAt(recall("point shown")); // by the link that mends a problem
  remember("point shown", null);
  if (!(recall(SHOWN)?.key in titles)) pointAt((lost[0] ?? videos[0]).key);
  const { key, at_s: first_s } = recall(SHOWN);
  const go = (other, at_s = 0) => {
    remember(SHOWN, { key: other, at_s });
    refresh();
  };
  const options = videos.map((one) => [
    one.key,
    one.title + (lost.includes(one) ? " (no track in the last run)" : ""),
  ]);
  const which = field("Recording", select("Recording", options, key, go));
  let rig;
  try {
    rig = await get(`rig/${key}`);
  } catch (error) {
    return h(".card.empty", {}, which, h("p.bad", {}, error.message));
  }

  // New clicks wait in the browser until a teaching has succeeded with them, and the study has them.
  const store = `clicks on ${key}`;
  let fresh = recall(store, []).filter(
    (click) => !rig.clicks.some((saved) => saved.key === key && same(saved, click)),
  );
  let frame,
    animal = true,
    turn = 0;
  const surface = new Surface("canvas.floor.drawing", "The frame", 1200, 900);
  const [list, state, shots] = [
    h(".list", { id: "clicks" }),
    h("div", { id: "tracker" }),
    h(".previews", {}, working("Finding the animal…")),
  ];
  const slider = h("input", { type: "range", min: 0, step: "any", ariaLabel: "Frame" });
  const time = h("input", { ariaLabel: "Time", size: 10 });
  const all = () => [...rig.clicks, ...fresh.map((click) => ({ ...click, key, fresh: click }))];
  const here = () =>
    all().filter((click) => click.key === key && Math.abs(click.at_s - frame.time_s) <= frame.frame_s / 2);

  function draw() {
    const { image, outline } = frame;
    surface.frame([-0.5, -0.5, image.width - 0.5, image.height - 0.5]);
    surface.image(image);
    if (outline) surface.line(outline, YELLOW, 3, { closed: true });
    for (const click of here()) {
      surface.dot([click.x, click.y], "white", 10);
      surface.dot([click.x, click.y], click.animal ? BLUE : ORANGE, 7);
      if (!click.animal) surface.text([click.x, click.y], "not", ORANGE, 28);
    }
  }

  async function open(at_s) {
    const own = ++turn,
      found = await get(`frame/${key}`, { at_s }),
      image = await picture(found.picture);
    if (own !== turn) return;
    frame = { ...found, image };
    slider.max = frame.duration_s;
    slider.value = frame.time_s;
    remember(SHOWN, { key, at_s: frame.time_s });
    time.value = clock(frame.time_s);
    surface.element.height = (1200 * image.height) / image.width;
    draw();
    addOutline(frame);
  }

  // The picture comes first, since finding the animal takes a while in a long recording.
  async function addOutline(own) {
    if (!(await surveyed) || own !== frame) return;
    const at = Math.max(0, own.time_s - own.frame_s / 2) / own.duration_s;
    const [found] = await ask(`silhouettes/${key}`, { at: [at] });
    if (own !== frame || !(Math.abs(found?.time_s - own.time_s) < own.frame_s / 2)) return;
    frame.outline = found.outline;
    draw();
  }

  async function remove({ key: owner, fresh: unsaved, ...click }) {
    if (unsaved) fresh = fresh.filter((other) => other !== unsaved);
    else {
      await post(`clicks/${owner}/remove`, click);
      rig = await get(`rig/${key}`);
    }
    changed();
  }

  function row(click) {
    const what = `${click.animal ? "Animal" : "Not the animal"} at ${clock(click.at_s)}`;
    const remark = click.fresh ? " (new)" : click.key === key ? "" : ` in ${titles[click.key]}`;
    return h(
      ".row",
      {},
      h("span.grow", {}, swatch(click.animal ? BLUE : ORANGE), what, remark),
      button("Show", () => (click.key === key ? open(click.at_s) : go(click.key, click.at_s))),
      button("Remove", () => remove(click)),
    );
  }

  async function teach(lesson) {
    showError(null);
    await post(`teach/${key}`, lesson);
    await watch();
  }
  const teacher = button("Teach", () => teach({ clicks: fresh }), { key: "t", main: true });
  const unaided = button("Track unaided again", () => teach({ forget: true }));

  function changed() {
    remember(store, fresh);
    list.replaceChildren(...all().map(row));
    teacher.disabled = Boolean(rig.obstacle) || !all().some((click) => click.animal);
    unaided.hidden = !rig.taught || all().length > 0;
    const how = rig.taught ? "a taught tracker" : "unaided tracking";
    state.replaceChildren(
      h("p", {}, `This rig has ${counted(rig.recordings, "recording")}, and uses ${how}.`),
      ...[rig.doubt, rig.obstacle].filter(Boolean).map((text) => h("p.bad", {}, text)),
    );
    draw();
  }

  surface.element.onclick = (event) => {
    const [x, y] = surface.pointAt(event).map((value) => Math.max(0, Number(value.toFixed(1))));
    const near = here().find((click) => Math.hypot(click.x - x, click.y - y) * surface.scale[0] < NEAR);
    if (near?.fresh) return remove(near);
    fresh.push({ x, y, at_s: Number(frame.time_s.toFixed(3)), animal: animal !== event.shiftKey });
    changed();
  };
  for (const [input, read] of [
    [slider, Number],
    [time, seconds],
  ])
    input.onchange = () => {
      input.blur();
      return open(read(input.value));
    };
  const tools = ["The animal", "Not the animal"].map((text, i) =>
    button(text, () => choose(i === 0), { key: `${i + 1}` }),
  );
  function choose(isAnimal) {
    animal = isAnimal;
    [tools[0].ariaPressed, tools[1].ariaPressed] = [animal, !animal];
  }

  const surveyed = previews(key, SHARES, { choose: open }).then(
    (frames) => {
      shots.replaceChildren(...frames);
      return true;
    },
    (error) => shots.replaceChildren(h("p.bad", {}, error.message)),
  );
  await open(first_s);
  choose(true);
  changed();
  const step = (by) => () => open(frame.time_s + by * frame.frame_s);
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
        slider,
        time,
        button("", step(-1), { key: "arrowleft", hint: "←" }),
        button("", step(1), { key: "arrowright", hint: "→" }),
      ),
      h(
        "p.quiet",
        {},
        "If the yellow outline is missing or wrong, click the middle of the animal in any frame, and teach.",
      ),
      surface.element,
    ),
    h(
      ".stack",
      {},
      h(".card", {}, which, state, list, h(".row", {}, teacher, unaided)),
      h(
        ".card",
        {},
        h("h2", {}, "What the tracker finds"),
        h("p.quiet", {}, "Choose a frame to correct it."),
        shots,
      ),
    ),
  );
}
