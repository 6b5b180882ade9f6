// Candidates that look alike, playing side by side, so that all can be rejected at once.

import { animate, Surface } from "./canvas.js";
import { button, counted, h } from "./dom.js";

const SPEED = 0.4;

function tile(item, clip, spared, changed) {
  const video = new Surface("canvas", "A candidate", 300, 300),
    caption = h("span"),
    { times_s, images } = clip;
  let time = 0;
  animate(video.element, (passed) => {
    time = (time + SPEED * passed) % (times_s.at(-1) - times_s[0] || 1);
    const frame = times_s.findLastIndex((t) => t - times_s[0] <= time);
    video.frame([0, 0, images[0].width, images[0].height]);
    video.image(images[frame]);
  });
  const made = button([video.element, caption], () => {
    if (!spared.delete(item)) spared.add(item);
    show();
    changed();
  });
  function show() {
    made.ariaPressed = spared.has(item);
    caption.textContent = spared.has(item)
      ? "Kept for a closer look"
      : `To be rejected${item.counted ? " (the detector counts it)" : ""}`;
  }
  show();
  return made;
}

// `reject` is given the items that were not spared.
export function lookAlikes(items, clips, reject, close) {
  const spared = new Set(),
    count = h("h2"),
    changed = () => (count.textContent = `Reject ${counted(items.length - spared.size, "look-alike")}?`);
  changed();
  return h(
    ".card",
    {},
    h(
      ".row",
      {},
      count,
      h("span.quiet", {}, "Click any that might be an episode, and it stays in the queue."),
      button("Reject", () => reject(items.filter((item) => !spared.has(item))), { key: "n", main: true }),
      button("Back", close, { key: "escape", hint: "Esc" }),
    ),
    h(
      ".tiles",
      {},
      items.map((item, i) => tile(item, clips[i], spared, changed)),
    ),
  );
}
