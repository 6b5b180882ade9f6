// Placing the ten anatomical points, to teach the shape model a new species.

import { BLUE, bounds, edgeOf, ORANGE, picture, Surface, YELLOW } from "./canvas.js";
import { button, clock, field, h, select, showError, words } from "./dom.js";
import { start } from "./job.js";
import { get, post, user } from "./server.js";

const ARROWS = {
  arrowleft: ["←", -1, 0],
  arrowright: ["→", 1, 0],
  arrowup: ["↑", 0, -1],
  arrowdown: ["↓", 0, 1],
};

export default async function outline() {
  const [{ names, needed }, { recordings }] = await Promise.all([get("outlines"), get("arenas")]);
  const surface = new Surface("canvas.floor.drawing", "The animal", 1200, 1000);
  const [title, count, train] = [
    h("h2", { id: "frame" }),
    h("p", { id: "placed" }),
    button("Train the shape model", () => start("train")),
  ];
  const which = select(
    "Recording",
    recordings.filter(({ video }) => video).map(({ key, title }) => [key, title]),
    undefined,
    () => open(),
  );
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.001,
    value: 0.1,
    ariaLabel: "Frame",
    onchange: () => {
      slider.blur();
      open();
    },
  });
  let frame,
    image,
    points,
    box,
    held = 0;

  function draw() {
    surface.frame(box);
    surface.image(image);
    surface.line(points, YELLOW, 2, { closed: true });
    for (const [i, point] of points.entries())
      surface.dot(point, i === held ? ORANGE : i ? YELLOW : BLUE, 10);
    for (const i of new Set([0, 5, held])) surface.text(points[i], words(names[i]), YELLOW, 30);
  }

  async function open() {
    const key = which.value,
      [found] = await get(`silhouettes/${key}`, { at: slider.value });
    [frame, image] = [{ ...found, key }, await picture(found.picture)];
    const ring = edgeOf({ centre: [image.width / 2, image.height / 2], radius: image.height / 5 });
    points = found.outline ? found.outline.filter((_, i) => i % 4 === 0) : ring.filter((_, i) => i % 9 === 0);
    box = found.outline ? bounds(points, 0.45) : [0, 0, image.width, image.height];
    title.textContent = `The frame at ${clock(found.time_s)}`;
    draw();
  }

  async function recount() {
    const { placed } = await get("outlines");
    count.textContent = `${placed} outlines saved. ${needed} are needed, and 20 to 30 in varied postures are better.`;
    train.disabled = placed < needed;
  }

  const another = () => {
    slider.value = (Number(slider.value) + 0.618) % 1;
    return open();
  };
  async function save() {
    await post("outlines", {
      recording: frame.key,
      time_s: frame.time_s,
      rater: user.rater,
      points: points.map((point) => point.map((x) => Number(x.toFixed(2)))),
    });
    showError(null);
    await another();
    await recount();
  }

  surface.onDrag(([x, y]) => {
    const distances = points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    held = distances.indexOf(Math.min(...distances));
    draw();
    return (to) => {
      points[held] = to;
      draw();
    };
  });
  const nudge = ([key, [hint, across, down]]) =>
    button(
      "",
      () => {
        points[held] = [points[held][0] + across, points[held][1] + down];
        draw();
      },
      {
        key,
        hint,
      },
    );
  await Promise.all([open(), recount()]);
  return h(
    ".columns",
    {},
    h(".card", {}, h(".row", {}, title, slider), surface.element),
    h(
      ".stack",
      {},
      h(
        ".card",
        {},
        h(
          "p.quiet",
          {},
          "Only needed if outlines fit your species badly. Drag each point to the edge of the body: nose, ears, shoulders, waist, thighs and tail base.",
        ),
        field("Recording", which),
        h(
          ".row",
          {},
          button(
            "Next point",
            () => {
              held = (held + 1) % points.length;
              draw();
            },
            { key: "p" },
          ),
          Object.entries(ARROWS).map(nudge),
        ),
        h(
          ".row",
          {},
          button(
            "Swap nose and tail",
            () => {
              points.push(...points.splice(0, 5));
              draw();
            },
            { key: "f" },
          ),
        ),
        h(
          ".row",
          {},
          button("Save outline", save, { key: "y", main: true }),
          button("Another frame", another, { key: "s" }),
        ),
      ),
      h(".card", {}, count, train),
    ),
  );
}
