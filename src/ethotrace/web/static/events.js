// Reviewing candidates, the most doubtful first, and finding what the detector missed.

import { BLUE, INK, ORANGE, picture, Surface } from "./canvas.js";
import { button, capital, clock, empty, h, seconds, select, showError } from "./dom.js";
import { start } from "./job.js";
import { change } from "./outbox.js";
import { player } from "./player.js";
import { get, remembering, user } from "./server.js";

const AHEAD = 2;
const WINDOW_S = 4;

async function loadClip({ key, start_s, end_s, events_s }) {
  const clip = await get(`clip/${key}`, { start_s, end_s, event_s: events_s });
  return { ...clip, images: await Promise.all(clip.pictures.map(picture)) };
}

export default async function events({ events: kind }) {
  const { recordings, queue } = await get("candidates");
  if (!recordings.length)
    return empty(
      "Nothing to review yet",
      "Run the study first. It needs no labels.",
      button("Run", () => start("run"), { main: true }),
    );
  const load = remembering(loadClip, 8),
    view = player(kind.moment),
    timeline = new Surface("canvas", "The whole recording", 2400, 64);
  const [title, detail] = [h("h2", { id: "candidate" }), h("span.quiet")];
  const [goTo, from, to] = ["Go to", "From", "To"].map((ariaLabel) =>
    h("input.short", { ariaLabel, placeholder: "h:mm:ss" }),
  );
  const which = select(
    "Recording",
    recordings.map(({ key, title }) => [key, title]),
    undefined,
    (key) => browse(key, 0),
  );
  const done = []; // the steps that can be undone
  let wanted,
    shown,
    recording = recordings[0];

  function drawTimeline() {
    timeline.frame([0, 0, recording.duration_s, 1], { stretch: true });
    for (const span of recording.observed) timeline.band(...span, "#e6e9ec", 0.15, 0.85);
    for (const span of recording.scored) timeline.band(...span, "#bfe3d6", 0.15, 0.85);
    for (const item of queue)
      if (item.key === recording.key)
        timeline.band(item.start_s, item.end_s, ORANGE, item.counted ? 0.15 : 0.55, 0.85);
    for (const item of recording.confirmed) timeline.band(item.start_s, item.end_s, BLUE, 0.15, 0.85);
    if (shown) timeline.band(shown.start_s, shown.start_s, INK);
  }

  async function open(item) {
    [wanted, shown] = [item, null];
    const clip = item && (await load(item));
    if (wanted !== item) return;
    recording = recordings.find(({ key }) => key === item?.key) ?? recording;
    [shown, which.value] = [item, recording.key];
    view.show(clip, item);
    view.picture.hidden = editor.hidden = !item;
    title.textContent = item
      ? `${recording.title}, at ${clock(item.start_s)}`
      : "Every candidate has been judged";
    const status = !item
      ? "Click the timeline to look for missed episodes"
      : item.confidence === undefined
        ? "Your own look"
        : item.counted
          ? "The detector counts this one"
          : "The detector does not count this one";
    detail.textContent = [item && recording.detail, status, `${queue.length} to go`]
      .filter(Boolean)
      .join(" · ");
    drawTimeline();
    queue
      .filter((other) => other !== item)
      .slice(0, AHEAD)
      .forEach(load);
  }

  function browse(key, start_s) {
    const { duration_s } = recordings.find((one) => one.key === key),
      first = Math.max(0, Math.min(start_s, duration_s - WINDOW_S));
    return open({ key, start_s: first, end_s: Math.min(first + WINDOW_S, duration_s), events_s: [] });
  }

  const labelOf = (label, { start_s, end_s, events_s = [] }) => ({
    recording: recording.key,
    start_s,
    end_s,
    label,
    rater: user.rater,
    events_s: events_s,
  });

  function judge(confirmed) {
    if (!shown) return;
    const item = shown,
      place = queue.indexOf(item),
      parts = confirmed ? view.parts() : [];
    const covered = parts.reduce(
      (sum, part) =>
        sum + Math.max(0, Math.min(part.end_s, item.end_s) - Math.max(part.start_s, item.start_s)),
      0,
    );
    const ruledOut = !confirmed || (place >= 0 && covered < 0.3 * (item.end_s - item.start_s));
    const added = [
      ...(ruledOut ? [labelOf(kind.rejection, { ...item, events_s: [] })] : []),
      ...parts.map((part) => labelOf(kind.label, part)),
    ];
    const own = recording,
      before = own.confirmed;
    change(added);
    own.confirmed = [...before.filter((other) => other.start_s !== item.start_s), ...parts];
    if (place >= 0) queue.splice(place, 1);
    done.push(() => {
      change([], added);
      own.confirmed = before;
      if (place >= 0) queue.splice(place, 0, item);
      return open(item);
    });
    open(queue[0]);
  }

  function markScored() {
    const span = { start_s: seconds(from.value), end_s: Math.min(seconds(to.value), recording.duration_s) },
      own = recording;
    if (span.end_s <= span.start_s)
      throw new Error("The span must end after it starts, within the recording.");
    const waiting = queue.filter(
      (item) =>
        item.key === own.key && item.counted && item.end_s > span.start_s && item.start_s < span.end_s,
    );
    if (
      waiting.length &&
      !confirm(
        `${waiting.length} detected episodes in this span are not confirmed, and will no longer count. Go on?`,
      )
    )
      return;
    const added = [labelOf("scored", span)];
    change(added);
    own.scored.push([span.start_s, span.end_s]);
    const middle = (item) => (item.start_s + item.end_s) / 2;
    const settled = queue.filter(
      (item) => item.key === own.key && span.start_s <= middle(item) && middle(item) <= span.end_s,
    );
    for (const item of settled) queue.splice(queue.indexOf(item), 1);
    done.push(() => {
      change([], added);
      own.scored.pop();
      queue.unshift(...settled);
      return open(queue[0]);
    });
    showError(null);
    open(settled.includes(shown) ? queue[0] : shown);
  }

  function skip() {
    if (queue.includes(shown)) queue.push(...queue.splice(queue.indexOf(shown), 1));
    open(queue[0]);
  }

  timeline.onDrag(([at]) => {
    const reach = recording.duration_s / 600,
      near = (item) => item.start_s - reach < at && at < item.end_s + reach;
    const hit =
      queue.find((item) => item.key === recording.key && near(item)) ?? recording.confirmed.find(near);
    if (hit) open(hit.key ? hit : { ...hit, key: recording.key, confidence: undefined });
    else browse(recording.key, at - WINDOW_S / 2);
  });
  goTo.onchange = () => {
    goTo.blur();
    browse(recording.key, seconds(goTo.value));
  };
  const shift = (steps) => () => browse(recording.key, (shown?.start_s ?? 0) + steps * WINDOW_S);
  const editor = h(
    "div",
    {},
    view.signal,
    h(
      ".row",
      {},
      button(capital(kind.label), () => judge(true), { key: "y", main: true }),
      button(capital(kind.rejection), () => judge(false), { key: "n" }),
      button("Skip", skip, { key: "s" }),
    ),
  );
  await open(queue[0]);
  return h(
    ".stack",
    {},
    h(
      ".columns.player",
      {},
      view.picture,
      h(
        ".card",
        {},
        h(
          ".row",
          {},
          title,
          detail,
          button("Undo", () => done.pop()?.(), { key: "u" }),
        ),
        editor,
        h(
          ".row",
          {},
          h("span.quiet", {}, "Your verdicts reach the results at the next run."),
          button("Run", () => start("run")),
          button("Retrain", () => start("train")),
        ),
      ),
    ),
    h(
      ".card",
      {},
      h(
        ".row",
        {},
        which,
        "Go to",
        goTo,
        button("Earlier", shift(-1), { key: "," }),
        button("Later", shift(1), { key: "." }),
        h("h2"),
        "From",
        from,
        "to",
        to,
        button("Mark as fully scored", markScored),
      ),
      timeline.element,
      h(
        "span.quiet",
        {},
        "Orange waits for you, blue is confirmed, green is fully scored. Click anywhere to look for a missed episode.",
      ),
    ),
  );
}
