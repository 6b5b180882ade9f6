// Reviewing candidates in the order in which they could change the result, and finding what the detector missed.

import { lookAlikes } from "./alike.js";
import { BLUE, INK, ORANGE, picture, Surface } from "./canvas.js";
import { button, capital, clock, counted, empty, h, seconds, select, showError } from "./dom.js";
import { start } from "./job.js";
import { change, deliver } from "./outbox.js";
import { player } from "./player.js";
import { get, remembering, user } from "./server.js";

const AHEAD = 2;
const WINDOW_S = 4;
const THUMBNAIL = 200;

async function loadClip({ key, start_s, end_s, events_s }, side) {
  const clip = await get(`clip/${key}`, { start_s, end_s, event_s: events_s, ...(side && { side }) });
  return { ...clip, images: await Promise.all(clip.pictures.map(picture)) };
}

function describe(item) {
  if (!item) return "Click the timeline to look for missed episodes";
  if (item.watch) return "A span drawn at random: is there an episode anywhere in it?";
  if (item.again) return "A second look, to guard against a slip";
  if (!item.id) return "Your own look";
  return item.counted ? "The detector counts this one" : "The detector does not count this one";
}

function advice({ needed, minutes, tests_wait }) {
  if (!needed) return "It is safe to stop: what is left is unlikely to change any count.";
  const left = `${counted(needed, "look")} to go, about ${counted(Math.ceil(minutes), "minute")}.`;
  return tests_wait ? `${left} Group tests wait for the review.` : left;
}

// In a window that nobody proposed, an episode reaches half an interval beyond its first and last marks.
function fitted(part, window) {
  const { events_s: marks } = part,
    half = marks.length > 1 ? (marks.at(-1) - marks[0]) / (marks.length - 1) / 2 : 0.1;
  const own = (name, bound) =>
    marks.length && part[name] === window[name] ? Math.max(0, bound) : part[name];
  return { ...part, start_s: own("start_s", marks[0] - half), end_s: own("end_s", marks.at(-1) + half) };
}

export default async function events({ events: kind }) {
  let { recordings, queue, progress } = await get("candidates");
  if (!recordings.length)
    return empty(
      "Nothing to review yet",
      "Run the study first. It needs no labels.",
      button("Run", () => start("run"), { main: true }),
    );
  const load = remembering((item) => loadClip(item), 8),
    view = player(kind.moment),
    timeline = new Surface("canvas", "The whole recording", 2400, 64);
  const [title, detail] = [h("h2", { id: "candidate" }), h("span.quiet")];
  const [remaining, group] = [h("p", { id: "remaining" }, advice(progress)), h("div")];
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
  const skipped = new Set();
  let changes = 0,
    wanted,
    shown,
    recording = recordings[0];

  // The queue learns from each verdict. The page does not wait for that, and goes on with the order that it has.
  async function save(add, withdraw) {
    const own = ++changes;
    change(add, withdraw);
    await deliver();
    const fresh = await get("candidates").catch(() => null); // if the server is gone, the outbox says so
    if (!fresh || own !== changes) return;
    const known = new Map(queue.map((item) => [item.id, item]));
    queue = fresh.queue.map((item) => Object.assign(known.get(item.id) ?? {}, item));
    queue.sort((a, b) => skipped.has(a.id) - skipped.has(b.id));
    remaining.textContent = advice(fresh.progress);
    if (!wanted) await open(queue[0]);
  }

  function drawTimeline() {
    timeline.frame([0, 0, recording.duration_s, 1], { stretch: true });
    for (const span of recording.observed) timeline.band(...span, "#e6e9ec", 0.15, 0.85);
    for (const span of recording.scored) timeline.band(...span, "#bfe3d6", 0.15, 0.85);
    for (const item of queue)
      if (item.key === recording.key && !item.watch)
        timeline.band(item.start_s, item.end_s, ORANGE, item.counted ? 0.15 : 0.55, 0.85);
    for (const item of recording.confirmed) timeline.band(item.start_s, item.end_s, BLUE, 0.15, 0.85);
    if (shown) timeline.band(shown.start_s, shown.start_s, INK);
  }

  async function open(item) {
    [wanted, shown, single.ariaBusy] = [item, null, true];
    const clip = item && (await load(item));
    if (wanted !== item) return;
    recording = recordings.find(({ key }) => key === item?.key) ?? recording;
    [shown, which.value, single.ariaBusy] = [item, recording.key, false];
    view.show(clip, item);
    view.picture.hidden = editor.hidden = !item;
    title.textContent = item
      ? `${recording.title}, at ${clock(item.start_s)}`
      : "Every candidate has been judged";
    detail.textContent = [item && recording.detail, describe(item)].filter(Boolean).join(" · ");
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

  const labelOf = (label, { start_s, end_s, events_s = [] }, key = recording.key) => ({
    recording: key,
    start_s,
    end_s,
    label,
    rater: user.rater,
    events_s: events_s,
  });
  const rejectionOf = (item) => labelOf(kind.rejection, { ...item, events_s: [] }, item.key);

  // Save some labels that settle some items, as one step that can be undone.
  function settle(items, added, { confirmed = [], scored = [] } = {}) {
    const owners = recordings.filter(({ key }) => key === recording.key || items.some((x) => x.key === key)),
      before = owners.map((own) => ({ confirmed: own.confirmed, scored: own.scored })),
      waiting = items.filter((item) => item.id);
    for (const own of owners)
      own.confirmed = own.confirmed.filter(
        (x) => !items.some((y) => y.key === own.key && y.start_s === x.start_s),
      );
    recording.confirmed = [...recording.confirmed, ...confirmed];
    recording.scored = [...recording.scored, ...scored.map((span) => [span.start_s, span.end_s])];
    const others = () => queue.filter((item) => !waiting.some(({ id }) => id === item.id));
    queue = others();
    save(added);
    done.push(() => {
      for (const [i, own] of owners.entries()) Object.assign(own, before[i]);
      queue = [...waiting, ...others()];
      save([], added);
      return open(items[0] ?? queue[0]);
    });
    showError(null);
  }

  // `label` is that of the episode, or nothing if there is none.
  function judge(label) {
    if (!shown) return;
    const item = shown,
      unproposed = !item.events_s.length && !item.confirmed,
      parts = label ? view.parts().map((part) => (unproposed ? fitted(part, item) : part)) : [];
    if (unproposed && parts.some((part) => part.start_s === item.start_s && part.end_s === item.end_s))
      return showError(
        new Error(`First mark each ${kind.moment} with R, or the start and end with B and E.`),
      );
    const covered = parts.reduce(
      (sum, part) =>
        sum + Math.max(0, Math.min(part.end_s, item.end_s) - Math.max(part.start_s, item.start_s)),
      0,
    );
    const ruledOut = !label || (item.id && covered < 0.3 * (item.end_s - item.start_s));
    const added = [
      ...(item.watch ? [labelOf("scored", item)] : ruledOut ? [rejectionOf(item)] : []),
      // Of an episode that was split, only the last part ends in the way that was marked.
      ...parts.map((part, i) => labelOf(i === parts.length - 1 ? label : kind.label, part)),
    ];
    settle([item], added, { confirmed: parts, scored: item.watch ? [item] : [] });
    return item.id ? open(queue[0]) : browse(item.key, item.end_s);
  }

  async function showLookAlikes() {
    const item = shown;
    if (!item?.alike)
      return showError(new Error("Look-alikes are shown for a candidate that waits for its first verdict."));
    const items = [item, ...item.alike.flatMap((id) => queue.find((other) => other.id === id) ?? [])];
    const clips = await Promise.all(items.map((one) => loadClip(one, THUMBNAIL)));
    if (shown !== item) return;
    const close = () => {
      single.hidden = false;
      group.replaceChildren();
    };
    const reject = (rejected) => {
      if (rejected.length) settle(rejected, rejected.map(rejectionOf));
      close();
      return open(items.find((one) => !rejected.includes(one)) ?? queue[0]);
    };
    single.hidden = true;
    group.replaceChildren(lookAlikes(items, clips, reject, close));
  }

  function markScored() {
    const span = { start_s: seconds(from.value), end_s: Math.min(seconds(to.value), recording.duration_s) },
      own = recording;
    if (span.end_s <= span.start_s)
      throw new Error("The span must end after it starts, within the recording.");
    const waiting = queue.filter(
      (item) =>
        item.key === own.key &&
        item.counted &&
        !item.again &&
        item.end_s > span.start_s &&
        item.start_s < span.end_s,
    );
    if (
      waiting.length &&
      !confirm(
        `${waiting.length} detected episodes in this span are not confirmed, and will no longer count. Go on?`,
      )
    )
      return;
    const middle = (item) => (item.start_s + item.end_s) / 2;
    const settled = queue.filter(
      (item) =>
        item.key === own.key && span.start_s <= middle(item) && middle(item) <= span.end_s && !item.again,
    );
    settle(settled, [labelOf("scored", span)], { scored: [span] });
    open(settled.includes(shown) ? queue[0] : shown);
  }

  function skip() {
    if (queue.includes(shown)) {
      skipped.add(shown.id);
      queue.push(...queue.splice(queue.indexOf(shown), 1));
    }
    open(queue[0]);
  }

  timeline.onDrag(([at]) => {
    const reach = recording.duration_s / 600,
      near = (item) => item.start_s - reach < at && at < item.end_s + reach;
    const hit =
      queue.find((item) => item.key === recording.key && near(item)) ?? recording.confirmed.find(near);
    if (hit) open(hit.key ? hit : { ...hit, key: recording.key, confirmed: true });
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
      button(capital(kind.label), () => judge(kind.label), { key: "y", main: true }),
      kind.variant &&
        button(`${capital(kind.label)} with ${kind.variant}`, () => judge(kind.variant), { key: "v" }),
      button(capital(kind.rejection), () => judge(), { key: "n" }),
      button("Look-alikes", showLookAlikes, { key: "g" }),
      button("Skip", skip, { key: "s" }),
    ),
  );
  const single = h(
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
        remaining,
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
  await open(queue[0]);
  return h("div", {}, single, group);
}
