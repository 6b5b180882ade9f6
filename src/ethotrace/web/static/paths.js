// Browsing trials, coloured by strategy.

import { animate, FAINT, INK, Surface } from "./canvas.js";
import { button, h, select, showError, swatch, words } from "./dom.js";
import { start } from "./job.js";
import { drawPool, notRun, placeAt, stretch } from "./pool.js";
import { get, post, remembering } from "./server.js";
import { kept, recall, remember } from "./store.js";

const SPEED = 4;

function naming(motifs) {
  const inputs = motifs.map((name) =>
    kept(
      `name of ${name}`,
      h("input", { value: words(name), ariaLabel: `Name of ${words(name)}`, size: 14 }),
    ),
  );
  async function save() {
    await post(
      "motifs",
      inputs.map((input) => input.value),
    );
    for (const name of motifs) remember(`name of ${name}`, null);
    await start("run");
  }
  return h(
    "details.card",
    { open: motifs.some((name) => recall(`name of ${name}`)) },
    h("summary", {}, "Name the motifs"),
    h("p.quiet", {}, "The report shows each one’s typical paths."),
    h(".row", {}, inputs, button("Save the names", save)),
  );
}

export default async function paths() {
  const { trials, colours, found, motifs } = await get("trials");
  if (!trials.length) return notRun();
  const load = remembering((key) => get(`trials/${key}`), 30);
  const pool = new Surface("canvas.floor", "The path", 1000, 1000),
    timeline = new Surface("canvas", "Strategies in time", 1600, 50);
  const [title, detail, now, shares] = [h("h2"), h("span.quiet"), h("span.quiet"), h("div")];
  const slider = h("input", {
    type: "range",
    step: "any",
    ariaLabel: "Time",
    oninput: () => seek(Number(slider.value)),
  });
  const list = select(
    "Trial",
    trials.map(({ title }, i) => [i, title]),
    0,
    (i) => open(Number(i)),
  );
  list.size = 10;
  let trial,
    index,
    time,
    playing = false;

  function seek(to) {
    if (!trial) return;
    const [first, last] = [trial.path[0][0], trial.path.at(-1)[0]];
    slider.value = time = Math.min(to, last);
    playing &&= to < last;
    drawPool(pool, trial);
    timeline.frame([first, 0, last, 1], { stretch: true });
    timeline.band(first, last, FAINT, 0.15, 0.85);
    for (const [from, until, name] of trial.bouts) {
      if (from < time) pool.line(stretch(trial.path, from, Math.min(until, time)), colours[name], 6);
      timeline.band(from, until, colours[name], 0.15, 0.85);
    }
    pool.dot(placeAt(trial.path, time), INK, 10);
    timeline.band(time, time, INK);
    now.textContent = `${time.toFixed(1)} s`;
  }

  function share(name) {
    const total = trial.bouts.reduce((sum, [from, until, its]) => sum + (its === name ? until - from : 0), 0);
    return h(
      total ? "p" : "p.quiet",
      {},
      swatch(colours[name]),
      words(name),
      total > 0 && ` · ${total.toFixed(1)} s`,
    );
  }

  async function open(wanted) {
    list.value = index = (wanted + trials.length) % trials.length;
    const own = index,
      loaded = await load(trials[own].key);
    if (own !== index) return;
    remember("trial shown", trials[own].key);
    if (!loaded.path.length) throw new Error("This trial can no longer be read. The Study screen says why.");
    [trial, title.textContent, detail.textContent] = [loaded, trials[own].title, trials[own].detail];
    Object.assign(slider, { min: trial.path[0][0], max: trial.path.at(-1)[0] });
    shares.replaceChildren(...found.map(share));
    seek(Infinity);
    load(trials[(own + 1) % trials.length].key);
  }

  function play() {
    if (!trial) return;
    if (time >= trial.path.at(-1)[0]) time = trial.path[0][0];
    playing = !playing;
  }

  timeline.onDrag(([at]) => {
    seek(at);
    return ([to]) => seek(to);
  });
  animate(pool.element, (passed) => playing && seek(time + SPEED * passed));
  await open(
    Math.max(
      0,
      trials.findIndex(({ key }) => key === recall("trial shown")),
    ),
  ).catch(showError);
  return h(
    ".columns",
    {},
    h(
      ".card",
      {},
      h(".row", {}, title, detail),
      pool.element,
      timeline.element,
      h(".row", {}, button("Play", play, { key: " ", hint: "Space" }), slider, now),
    ),
    h(
      ".stack",
      {},
      h(
        ".card.stack",
        {},
        list,
        h(
          ".row",
          {},
          button("Previous", () => open(index - 1), { key: "arrowleft", hint: "←" }),
          button("Next", () => open(index + 1), { key: "arrowright", hint: "→" }),
        ),
      ),
      h(".card", {}, shares),
      motifs.length > 0 && naming(motifs),
    ),
  );
}
