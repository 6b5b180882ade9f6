// The whole of the recording that is being reviewed: its timeline, going to a time, and what is fully scored.

import { BLUE, INK, ORANGE, Surface } from "./canvas.js";
import { button, clock, counted, h, seconds, select } from "./dom.js";
import { own, recall, remember, user } from "./store.js";

export const WINDOW_S = 4;
const LEGEND =
  "Orange waits for you, blue is confirmed, green is fully scored. Click anywhere to look for a missed episode.";

// The controls that go to a time, or a step from what was last asked for, which may not have arrived yet.
export function navigation(review, step_s, browse) {
  const goTo = h("input.short", { ariaLabel: "Go to", placeholder: "h:mm:ss" });
  goTo.onchange = () => {
    const at = seconds(goTo.value);
    goTo.value = "";
    goTo.blur();
    browse(at);
  };
  const shift = (steps) => () => browse((review.wanted?.start_s ?? 0) + steps * step_s);
  return ["Go to", goTo, button("Earlier", shift(-1), { key: "," }), button("Later", shift(1), { key: "." })];
}

// `current` gives the recording that is shown, and `all` every one that can be.
export function recordingCard(review, current, all) {
  const timeline = new Surface("canvas", "The whole recording", 2400, 64),
    scored = h(".row", { id: "scored" });
  const [from, to] = ["From", "To"].map((ariaLabel) =>
    h("input.short", { ariaLabel, placeholder: "h:mm:ss" }),
  );
  const which = select("Recording", [], undefined, (key) => browse(key, 0));
  // The typed span belongs to its recording, so it can never land on another.
  const draft = () => own(`span in ${current().key}`);
  const waiting = () => review.items.filter((item) => item.key === current().key);

  function windowAt(key, wanted) {
    const { duration_s } = all().find((one) => one.key === key),
      start_s = Math.max(0, Math.min(wanted, duration_s - WINDOW_S));
    return { key, start_s, end_s: Math.min(start_s + WINDOW_S, duration_s), events_s: [], visit: true };
  }
  const browse = (key, start_s) => review.open(windowAt(key, start_s));

  function draw() {
    const recording = current();
    timeline.frame([0, 0, recording.duration_s, 1], { stretch: true });
    for (const span of recording.observed) timeline.band(...span, "#e6e9ec", 0.15, 0.85);
    for (const span of recording.scored) timeline.band(span.start_s, span.end_s, "#bfe3d6", 0.15, 0.85);
    for (const item of waiting().filter(({ watch }) => !watch))
      timeline.band(item.start_s, item.end_s, ORANGE, item.counted ? 0.15 : 0.55, 0.85);
    for (const item of recording.detected) timeline.band(item.start_s, item.end_s, ORANGE, 0.15, 0.85);
    for (const item of recording.confirmed) timeline.band(item.start_s, item.end_s, BLUE, 0.15, 0.85);
    if (review.shown) timeline.band(review.shown.start_s, review.shown.start_s, INK);
    if (which.options.length !== all().length)
      which.replaceChildren(...all().map(({ key, title }) => h("option", { value: key }, title)));
    which.value = recording.key;
    for (const [i, text] of recall(draft(), ["", ""]).entries())
      if ([from, to][i].value !== text) [from, to][i].value = text;
    scored.replaceChildren(...recording.scored.map(removable));
  }

  function removable(span) {
    const times = `${clock(span.start_s)} to ${clock(span.end_s)}`;
    const remove = () => {
      current().scored = current().scored.filter((other) => other !== span);
      return review.settle(`removed scored, ${times}`, { withdraw: [span.entry] }, [], {
        next: () => review.wanted,
      });
    };
    return button(`Remove scored, ${times}`, remove);
  }

  function markScored() {
    if (review.element.ariaBusy === "true") return;
    const { key, title, duration_s } = current(),
      [start_s, end_s] = [seconds(from.value), Math.min(seconds(to.value), duration_s)];
    if (end_s <= start_s) throw new Error("The span must end after it starts, within the recording.");
    const isInside = (item) => Math.abs(item.start_s + item.end_s - start_s - end_s) <= end_s - start_s,
      settled = waiting().filter((item) => isInside(item) && !item.again && !item.disputed),
      lost = current().detected.filter(isInside).length;
    const question = `In ${title}, ${counted(lost, "detected episode")} that you did not confirm will no longer count. Go on?`;
    if (lost && !confirm(question)) return;
    const label = { recording: key, start_s, end_s, label: "scored", rater: user.rater },
      { wanted } = review;
    const done = review.settle(`scored, ${clock(start_s)} to ${clock(end_s)}`, { add: [label] }, settled, {
      next: () => (settled.some(({ id }) => id === wanted?.id) ? review.items[0] : wanted),
      drafts: [draft()],
    });
    remember(draft(), null);
    return done;
  }

  timeline.onDrag(([at]) => {
    const { key, duration_s, confirmed } = current(),
      near = (item) => item.start_s - duration_s / 600 < at && at < item.end_s + duration_s / 600;
    const [candidate, episode] = [waiting().find(near), confirmed.find(near)];
    if (episode) review.open({ ...episode, key, confirmed: true, visit: true });
    else if (candidate) review.open(candidate);
    else browse(key, at - WINDOW_S / 2);
  });
  for (const input of [from, to]) input.oninput = () => remember(draft(), [from.value, to.value]);
  const going = navigation(review, WINDOW_S, (at) => browse(review.wanted?.key ?? current().key, at));
  const element = h(
    ".card",
    {},
    h(
      ".row",
      {},
      which,
      ...going,
      h("span.grow"),
      "From",
      from,
      "to",
      to,
      button("Mark as fully scored", markScored),
    ),
    timeline.element,
    h("span.quiet", {}, LEGEND),
    scored,
  );
  return { element, draw, windowAt };
}
