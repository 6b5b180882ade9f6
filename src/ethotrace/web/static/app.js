// The frame of the app, and which screen is in it.

import arena from "./arena.js";
import { capital, empty, h, listenForKeys, showError } from "./dom.js";
import events from "./events.js";
import { watch } from "./job.js";
import label from "./label.js";
import { deliver, openOutbox } from "./outbox.js";
import outline from "./outline.js";
import paths from "./paths.js";
import point from "./point.js";
import { get, user } from "./server.js";
import study from "./study.js";

const main = document.querySelector("main");
let turn = 0;

async function show() {
  const own = ++turn;
  main.replaceChildren(h("p.quiet", {}, "Loading…"));
  try {
    await deliver();
    const about = await get("about");
    const screens = { Study: study };
    if (about.assay)
      Object.assign(
        screens,
        { Arena: arena },
        about.events ? { [capital(about.events.label)]: events } : { Paths: paths, Label: label },
      );
    if (about.video) Object.assign(screens, { Point: point, Outline: outline });
    const name = Object.keys(screens).find((name) => `#${name.toLowerCase()}` === location.hash) ?? "Study";
    const link = (other) =>
      h("a", { href: `#${other.toLowerCase()}`, ariaCurrent: other === name ? "page" : null }, other);
    document.querySelector("nav").replaceChildren(...Object.keys(screens).map(link));
    document.title = document.querySelector("#title").textContent = about.title;
    const screen = await screens[name](about);
    if (own === turn) main.replaceChildren(screen);
  } catch (error) {
    if (own === turn) main.replaceChildren(empty("This cannot be shown", error.message));
  }
}

addEventListener("unhandledrejection", (event) => showError(event.reason));
addEventListener("error", (event) => showError(event.error));
addEventListener("hashchange", () => {
  showError(null);
  show();
});
addEventListener("refresh", show);
listenForKeys();

const about = await get("about");
const rater = document.querySelector("#rater"),
  blind = document.querySelector("#blind");
rater.value = user.rater = localStorage.getItem("rater") || about.user;
rater.onchange = () => {
  rater.value = user.rater = rater.value.trim() || about.user;
  localStorage.setItem("rater", user.rater);
  rater.blur();
  show();
};
blind.checked = true;
blind.onchange = () => {
  user.blind = blind.checked;
  show();
};
openOutbox(about.id);
show();
const job = await get("job");
if (job.running) watch(job);
