// Changes to labels wait in the browser's own storage until the server says that they are on disk.
// They outlive a closed tab or a stopped server, and any tab of the same study may deliver them.

import { showError } from "./dom.js";
import { post } from "./server.js";

let study,
  delivering,
  last = 0;
const waiting = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(`outbox ${study} `))
    .sort();

function show(text, trouble = false) {
  Object.assign(document.querySelector("#saving"), {
    textContent: text,
    className: trouble ? "bad" : "quiet",
  });
}

async function deliverAll() {
  for (let name = waiting()[0]; name; name = waiting()[0]) {
    try {
      const change = localStorage.getItem(name);
      if (change) await post("labels", JSON.parse(change));
      localStorage.removeItem(name);
      if (!waiting().length) show("Saved");
    } catch (error) {
      show(`${waiting().length} not saved yet`, true);
      if (!error.refused) return;
      // Set aside, so that it holds up no others. It is tried again when the page is next opened.
      localStorage.setItem(`refused ${name}`, localStorage.getItem(name));
      localStorage.removeItem(name);
      showError(new Error(`A label was not saved. ${error.message}`));
    }
  }
}

export function deliver() {
  delivering ??= deliverAll().finally(() => (delivering = null));
  return delivering;
}

export function change(add, withdraw = []) {
  const id = crypto.randomUUID();
  last = Math.max(Date.now(), last + 1);
  localStorage.setItem(`outbox ${study} ${last} ${id}`, JSON.stringify({ study, id, add, withdraw }));
  show("Saving…");
  deliver();
}

export function openOutbox(studyId) {
  study = studyId;
  for (const name of Object.keys(localStorage).filter((name) =>
    name.startsWith(`refused outbox ${study} `),
  )) {
    localStorage.setItem(name.replace("refused ", ""), localStorage.getItem(name));
    localStorage.removeItem(name);
  }
  setInterval(deliver, 1000);
  addEventListener(
    "storage",
    (event) => event.key?.startsWith(`outbox ${study} `) && !waiting().length && show("Saved"),
  );
  addEventListener("beforeunload", (event) => waiting().length && event.preventDefault());
}
