// A clip that plays once: the whole scene, and the animal close up. It shows video, or else the skeleton.

import { animate, bounds, edgeOf, FAINT, INK, ORANGE, Surface } from "./canvas.js";
import { button, clock, h, select } from "./dom.js";
import { recall, remember } from "./store.js";

const CLOSE = 1.1; // body lengths on each side of the animal
const STEADY_FRAMES = 8; // on each side, over which the close view's place is averaged
const NEAR_END_S = 0.3;
const ZONE = "#009e73";

// `moved` is called with the time of each frame that is shown, and `ended` when the clip has played to its end.
export function clipPlayer(moved, ended) {
  const whole = new Surface("canvas", "The whole scene", 900, 700),
    close = new Surface("canvas", "The animal, close up", 700, 700),
    now = h("span.quiet", { id: "now" });
  let clip,
    frame,
    time,
    playing,
    sawEnd,
    speed = recall("clip speed", 1);

  function scene(surface, size) {
    if (clip.images) return surface.image(clip.images[frame]);
    if (clip.arena) surface.line(edgeOf(clip.arena), FAINT, 3, { closed: true });
    for (const zone of clip.arena?.zones ?? []) surface.line(edgeOf(zone), ZONE, 2, { closed: true });
    for (const [name, place] of Object.entries(clip.sites)) {
      surface.dot(place, ZONE, 2 * size);
      surface.text(place, name, ZONE, 24);
    }
    const parts = clip.parts[frame];
    surface.line(clip.centres.slice(0, frame + 1), FAINT, 2);
    for (const link of clip.links)
      surface.line(
        link.map((part) => parts[part]),
        INK,
        size,
      );
    for (const [i, part] of parts.entries())
      if (!part.includes(null))
        surface.dot(part, i === clip.front ? ORANGE : INK, (i === clip.front ? 2.4 : 1.6) * size);
  }

  function wholeBox() {
    if (clip.images) return [0, 0, clip.images[0].width, clip.images[0].height];
    const [left, top, right, bottom] = bounds(
      [...clip.roamed, ...Object.values(clip.sites), ...(clip.arena ? edgeOf(clip.arena) : [])],
      0,
    );
    const room = 0.7 * clip.length;
    return [left - room, top - room, right + room, bottom + room];
  }

  function draw() {
    whole.frame(wholeBox(), { up: clip.up });
    scene(whole, 3);
    const near = (clip.centres ?? [])
      .slice(Math.max(0, frame - STEADY_FRAMES), frame + STEADY_FRAMES + 1)
      .filter((centre) => !centre.includes(null));
    const [x, y] = [0, 1].map((axis) => near.reduce((sum, centre) => sum + centre[axis], 0) / near.length),
      reach = CLOSE * clip.length;
    close.frame([x - reach, y - reach, x + reach, y + reach], { up: clip.up });
    if (near.length) scene(close, 6);
    sawEnd ||= clip.times_s[frame] > clip.times_s.at(-1) - NEAR_END_S;
    now.textContent = clock(clip.times_s[frame]);
    moved(clip.times_s[frame]);
  }

  const frameAt = (wanted) =>
    Math.max(
      0,
      clip.times_s.findLastIndex((t) => t <= wanted + 1e-6),
    );
  function go(wanted) {
    if (!clip) return;
    [playing, frame] = [false, Math.max(0, Math.min(clip.times_s.length - 1, wanted))];
    time = clip.times_s[frame];
    draw();
  }
  function play() {
    if (!clip) return;
    const wanted = !playing;
    if (frame === clip.times_s.length - 1) go(0);
    playing = wanted;
  }
  animate(whole.element, (passed) => {
    if (!clip || !playing) return;
    time += speed * passed;
    if (frameAt(time) !== frame) {
      frame = frameAt(time);
      draw();
    }
    if (frame === clip.times_s.length - 1) {
      playing = false;
      ended();
    }
  });
  const step = (frames) => (event) => go(frame + frames * (event.shiftKey ? 10 : 1));
  const speeds = [0.25, 0.5, 1, 2].map((value) => [value, `${value}×`]);
  return {
    views: h(".views", {}, whole.element, close.element),
    controls: [
      button("Play", play, { key: " ", hint: "Space" }),
      button("Back", step(-1), { key: "arrowleft", hint: "←" }),
      button("On", step(1), { key: "arrowright", hint: "→" }),
      select("Speed", speeds, speed, (value) => {
        speed = Number(value);
        remember("clip speed", speed);
      }),
      now,
    ],
    at: () => clip.times_s[frame],
    sawEnd: () => sawEnd,
    seek: (wanted) => clip && go(frameAt(wanted)),
    // The clip that is shown already stays where it is.
    show(loaded) {
      if (loaded === clip) return clip && draw();
      [clip, sawEnd] = [loaded, false];
      go(0);
    },
  };
}
