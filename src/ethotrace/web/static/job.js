// The bar that shows long work, on every screen.

import { button, h, showError } from "./dom.js";
import { deliver } from "./outbox.js";
import { get, post } from "./server.js";

const bar = document.querySelector("#job");
const cancel = button("Cancel", () => post("job", { task: "cancel" }));

export async function start(task, method = "default") {
  showError(null);
  await deliver();
  await post("job", { task, method });
  await watch(await get("job"));
}

export async function watch(job) {
  const text = h("span"),
    progress = h("progress");
  bar.hidden = false;
  bar.replaceChildren(text, progress, cancel);
  for (; job.running; job = await get("job")) {
    text.textContent = job.done < job.total ? `${job.stage}: ${job.done} of ${job.total}` : "Working…";
    if (job.done < job.total) progress.value = job.done / job.total;
    else progress.removeAttribute("value");
    await new Promise((wake) => setTimeout(wake, 300));
  }
  bar.hidden = !job.summary;
  text.textContent = job.summary;
  bar.replaceChildren(
    text,
    button("Dismiss", () => (bar.hidden = true)),
  );
  if (job.problems?.length) {
    const message = job.problems.join("\n");
    const untracked = job.task !== "teach" && message.includes("--animal X Y");
    const remedies = untracked ? [h("a", { href: "#point" }, "Point at the animal")] : [];
    showError(Object.assign(new Error(message), { remedies }));
  }
  dispatchEvent(new Event("refresh"));
}
