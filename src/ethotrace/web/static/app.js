// The frame of the app, and which screen is in it.
//
// A screen is built anew on the event `refresh`. On `changed`, after an undo or a run, it is left standing if it can
// `update` itself.

import arena from "./arena.js";
import { capital, empty, h, listenForKeys, remedyOf, showError, working } from "./dom.js";
import ethogram from "./ethogram.js";
import events from "./events.js";
import { showLast, undo } from "./history.js";
import { watch } from "./job.js";
import journal from "./journal.js";
import label from "./label.js";
import { openOutbox } from "./outbox.js";
import outline from "./outline.js";
import paths from "./paths.js";
import point from "./point.js";
import { get, whenAbsent } from "./server.js";
import settings from "./settings.js";
import start from "./start.js";
import { user } from "./store.js";
import study from "./study.js";

const [main, rater, blind, absent] = ["main", "#rater", "#blind", "#absent"].map((name) =>
  document.querySelector(name),
);
let turn = 0;

function screensOf(about) {
  if (!about.assay) return { Study: start };
  return {
    Study: study,
    Settings: settings,
    Arena: arena,
    ...(about.events && { [capital(about.events.label)]: events }),
    ...(about.segments && { Paths: paths, Label: label }),
    Behaviours: ethogram,
    Journal: journal,
    ...(about.video && { Point: point, Outline: outline }),
  };
}

async function show() {
  const own = ++turn;
  main.replaceChildren(working("Loading…"));
  showLast();
  try {
    const about = await get("about"),
      screens = screensOf(about);
    const name = Object.keys(screens).find((name) => `#${name.toLowerCase()}` === location.hash) ?? "Study";
    const link = (other) =>
      h("a", { href: `#${other.toLowerCase()}`, ariaCurrent: other === name ? "page" : null }, other);
    if (own !== turn) return;
    document.querySelector("nav").replaceChildren(...Object.keys(screens).map(link));
    document.title = document.querySelector("#title").textContent = about.title;
    absent.querySelector("code").textContent = `ethotrace open "${about.folder}"`;
    const screen = await screens[name](about);
    if (own === turn) main.replaceChildren(screen);
  } catch (error) {
    if (own === turn) main.replaceChildren(empty("This cannot be shown", error.message, remedyOf(error)));
  }
}

// A plain Error is a message for the user. Any other is a fault of the page, and reaches the console too.
function tell(event) {
  const error = event.reason ?? event.error;
  showError(error);
  if (error?.name === "Error") event.preventDefault();
}
addEventListener("unhandledrejection", tell);
addEventListener("error", tell);
addEventListener("hashchange", () => {
  showError(null);
  show();
});
addEventListener("refresh", show);
addEventListener("changed", ({ detail }) => (main.firstChild.update ?? show)(detail));
addEventListener("storage", showLast);
listenForKeys();
whenAbsent((gone) => (absent.hidden = !gone));

const about = await get("about");
user.study = about.id;
rater.value = user.rater = localStorage.getItem("rater") || about.user;
rater.onchange = () => {
  rater.value = user.rater = rater.value.trim() || about.user;
  localStorage.setItem("rater", user.rater);
  blind.checked = user.blind = true;
  rater.blur();
  showError(null);
  show();
};
blind.checked = true;
blind.onchange = () => {
  user.blind = blind.checked;
  showError(null);
  show();
};
document.querySelector("#undo").onclick = undo;
// Once there is something to judge, whoever opens the app may be a rater.
const judged = about.events?.label ?? (about.segments ? "label" : "behaviours");
if (!location.hash) history.replaceState(null, "", about.has_results ? `#${judged}` : "#study");
openOutbox();
show();
if ((await get("job")).running) watch();
