// Labelling a lab's own behaviours, a clip at a time. The model's answer is not shown, so that it cannot sway the rater.
//
// The bouts of a clip are a draft until it is saved. Saving also says that it was watched for each behaviour.

import { INK, picture, Surface } from "./canvas.js";
import { clipPlayer } from "./clip.js";
import { button, clock, counted, digit, empty, h, refresh, select, words } from "./dom.js";
import { editFiles, record, snapshot } from "./history.js";
import { start } from "./job.js";
import { lanes, withBout } from "./lanes.js";
import { notRun } from "./pool.js";
import { navigation } from "./recording.js";
import { Review } from "./review.js";
import { get, pause } from "./server.js";
import { own, recall, remember, user } from "./store.js";

const HINT =
  "Press a behaviour’s number as it starts and again as it ends, or drag along its lane. " +
  "Saving says that whatever you did not mark did not happen.";
const UNWATCHED = "You have not seen this clip to its end. Save that nothing else happens in it?";
const EDGE_S = 0.1;
const overlap = (a, b) => a.start_s < b.end_s && b.start_s < a.end_s;

function adding(declared) {
  const input = h("input", { placeholder: "Add a behaviour", ariaLabel: "New behaviour", size: 16 });
  input.onchange = async () => {
    const name = input.value.trim();
    if (!/[\p{L}\p{N}]/u.test(name) || /^scored/i.test(name)) throw new Error("Give it another name.");
    await editFiles(`added ${name}`, "settings", [
      { place: ["behaviours", "names"], value: [...declared, name] },
    ]);
    refresh();
  };
  return input;
}

async function loadClip({ key, start_s, end_s }) {
  const clip = await get(`ethogram/${key}`, { start_s, end_s });
  return { ...clip, images: clip.pictures && (await Promise.all(clip.pictures.map(picture))) };
}

export default async function ethogram() {
  let known = await get("ethogram");
  const { behaviours: names, colours, clip_s } = known;
  if (!names.length)
    return empty(
      "Which behaviours do you score?",
      "Name one, such as freezing or grooming, and press Enter. You can add more later.",
      adding(known.declared),
    );
  if (!known.recordings.length) return notRun();
  const [title, tally] = [h("h2", { id: "clip" }), h("p.quiet", { id: "tally" })],
    timeline = new Surface("canvas", "The whole recording", 2400, 48);
  const recordingOf = (item) => known.recordings.find(({ key }) => key === item?.key);
  const draftOf = (item) => own(`bouts in ${item.key} ${item.start_s}`);
  const savedIn = (item) =>
    (recordingOf(item)?.mine ?? []).filter((one) => names.includes(one.label) && overlap(one, item));
  const cut = ({ label, start_s, end_s }, from, to) => ({
    label,
    start_s: Math.max(start_s, from),
    end_s: Math.min(end_s, to),
  });
  const boutsOf = (item) =>
    recall(
      draftOf(item),
      savedIn(item).map((bout) => cut(bout, item.start_s, item.end_s)),
    );
  let begun = {}; // the start of each bout whose end has not been marked yet

  function draw(now) {
    const item = review.shown;
    if (!item) return;
    const open = Object.entries(begun).map(([label, from]) => between(label, from, now));
    bouts.draw(item, [...boutsOf(item), ...open], now);
    for (const [i, key] of keys.entries()) key.ariaPressed = names[i] in begun;
  }
  const between = (label, a, b) => ({ label, start_s: Math.min(a, b), end_s: Math.max(a, b) });

  function change(text, how) {
    const item = review.shown;
    if (!item) return;
    record({ text, drafts: { ...snapshot(draftOf(item)), [review.place]: { ...item, visit: true } } });
    remember(draftOf(item), how(boutsOf(item)));
    draw(player.at());
  }
  const add = (bout) =>
    bout.end_s > bout.start_s && change(`marked ${words(bout.label)}`, (before) => withBout(before, bout));
  function end(label, at) {
    const { [label]: from, ...others } = begun;
    begun = others;
    add(between(label, from, at));
  }
  function toggle(label) {
    if (!review.shown) return;
    // A bout that reaches the first frame or the last goes on in the next clip.
    const { start_s, end_s } = review.shown,
      at = [start_s, end_s].find((edge) => Math.abs(edge - player.at()) < EDGE_S) ?? player.at();
    if (label in begun) end(label, at);
    else begun[label] = at;
    draw(player.at());
  }
  const endAll = () => Object.keys(begun).map((label) => end(label, review.shown.end_s));
  const remove = () =>
    change("removed a bout", (before) =>
      before.filter(({ start_s, end_s }) => !(start_s <= player.at() && player.at() <= end_s)),
    );

  const player = clipPlayer(draw, endAll),
    bouts = lanes(names, colours, player.seek, add);
  const keys = names.map((name, i) => button(words(name), () => toggle(name), { key: digit(i) }));

  function clipAt(recording, wanted) {
    const start_s = Math.max(recording.first_s, Math.min(wanted, recording.last_s - 1));
    return { key: recording.key, start_s, end_s: Math.min(start_s + clip_s, recording.last_s), visit: true };
  }
  const current = () => recordingOf(review.wanted) ?? known.recordings[0];
  const browse = (wanted, recording = current()) => review.open(clipAt(recording, wanted));

  async function save(onward) {
    const item = review.shown;
    if (!item || !(player.sawEnd() || confirm(UNWATCHED))) return;
    endAll();
    while (review.listing) await pause(20); // earlier labels can be replaced only once the journal has them
    if (review.shown !== item) return;
    const recording = recordingOf(item),
      replaced = savedIn(item),
      outside = replaced.flatMap((bout) => [cut(bout, 0, item.start_s), cut(bout, item.end_s, Infinity)]);
    const watched = names
      .map((name) => ({ label: `scored_${name}`, start_s: item.start_s, end_s: item.end_s }))
      .filter(
        (one) =>
          !recording.mine.some(
            (had) => had.label === one.label && had.start_s <= one.start_s && had.end_s >= one.end_s,
          ),
      );
    const marked = [...outside.filter((bout) => bout.end_s > bout.start_s), ...boutsOf(item)].reduce(
      withBout,
      [],
    );
    const done = review.settle(
      `scored ${clock(item.start_s)} to ${clock(item.end_s)}`,
      {
        add: [...marked, ...watched].map((one) => ({ ...one, recording: item.key, rater: user.rater })),
        withdraw: replaced.map(({ entry }) => entry),
      },
      review.items.filter((other) => other.key === item.key && overlap(other, item)),
      {
        next: () =>
          onward && item.end_s < recording.last_s ? clipAt(recording, item.end_s) : review.items[0],
        drafts: [draftOf(item)],
      },
    );
    remember(draftOf(item), null);
    return done;
  }

  function drawRecording() {
    const recording = current(),
      all = known.recordings.flatMap(({ mine }) => mine);
    timeline.frame([recording.first_s, 0, recording.last_s, 1], { stretch: true });
    timeline.band(recording.first_s, recording.last_s, "#eef1f3");
    for (const one of recording.mine)
      if (one.label.startsWith("scored")) timeline.band(one.start_s, one.end_s, "#bfe3d6");
    for (const one of recording.mine.filter(({ label }) => names.includes(label)))
      timeline.band(one.start_s, one.end_s, colours[one.label], 0.25, 0.75);
    if (review.wanted) timeline.band(review.wanted.start_s, review.wanted.end_s, INK, 0.88, 1);
    which.value = recording.key;
    const counts = names.map(
      (name) => `${counted(all.filter(({ label }) => label === name).length, "bout")} of ${words(name)}`,
    );
    tally.textContent = `You have marked ${counts.join(", ")}. Green is what you have watched. Click anywhere to go there.`;
  }

  const review = new Review("ethogram", {
    list: () => get("ethogram"),
    load: loadClip,
    keyOf: ({ key, start_s }) => `${key} ${start_s}`,
    cached: 4,
    listed(fresh) {
      known = fresh;
      drawRecording();
      if (review.shown) draw(player.at());
    },
    show(item, clip) {
      begun = {};
      title.textContent = item
        ? `${recordingOf(item)?.title ?? "A recording"}: ${clock(item.start_s)} to ${clock(item.end_s)}`
        : "No more clips are proposed. Retrain, or choose a time below.";
      player.show(clip);
      drawRecording();
    },
  });
  const which = select(
    "Recording",
    known.recordings.map(({ key, title }) => [key, title]),
    undefined,
    (key) => browse(0, recordingOf({ key })),
  );
  timeline.onDrag(([at]) => void browse(at - ((at - current().first_s) % clip_s)));
  await review.resume();
  review.element.append(
    h(
      ".card",
      {},
      h(".row", {}, title, player.controls),
      player.views,
      bouts.element,
      h(
        ".row",
        {},
        keys,
        button("Remove here", remove, { key: "x" }),
        h("span.grow"),
        button("Skip", () => review.skip(), { key: "s" }),
        button("Save, and watch on", () => save(true), { key: "n" }),
        button("Save, and next proposed", () => save(false), { key: "y", main: true }),
      ),
      h("p.quiet", {}, HINT),
    ),
    h(
      ".card",
      {},
      h(
        ".row",
        {},
        which,
        ...navigation(review, clip_s, browse),
        h("span.grow"),
        adding(known.declared),
        button("Retrain", () => start("train")),
      ),
      timeline.element,
      tally,
    ),
  );
  return review.element;
}
