// The bouts of one clip, with a lane for each behaviour.

import { BLUE, INK, Surface } from "./canvas.js";
import { words } from "./dom.js";

const LANE_PX = 52;
const LEAST_DRAG_PX = 10;

// The bouts with one more, which is joined to any of its behaviour that it touches.
export function withBout(bouts, added) {
  const touched = bouts.filter(
    (bout) => bout.label === added.label && bout.start_s <= added.end_s && added.start_s <= bout.end_s,
  );
  const all = [added, ...touched];
  return [
    ...bouts.filter((bout) => !touched.includes(bout)),
    {
      label: added.label,
      start_s: Math.min(...all.map(({ start_s }) => start_s)),
      end_s: Math.max(...all.map(({ end_s }) => end_s)),
    },
  ];
}

// A click calls `seek` with its time. A drag does too, and then calls `drawn` with its bout.
export function lanes(names, colours, seek, drawn) {
  const surface = new Surface("canvas", "The bouts in this clip", 2000, LANE_PX * names.length);
  let shown, dragged;

  function draw(span, bouts, now) {
    shown = [span, bouts, now];
    surface.frame([span.start_s, 0, span.end_s, names.length], { stretch: true });
    for (const [lane, name] of names.entries()) {
      const heights = [(lane + 0.06) / names.length, (lane + 0.94) / names.length];
      surface.band(span.start_s, span.end_s, "#eef1f3", ...heights);
      for (const bout of [...bouts, dragged].filter((one) => one?.label === name))
        surface.band(bout.start_s, bout.end_s, `${colours[name]}99`, ...heights);
      surface.text([span.start_s, lane + 0.86], words(name), INK, 28);
    }
    surface.band(now, now, BLUE);
  }

  function boutOf([from, lane], [to]) {
    const [start_s, end_s] = [Math.min(from, to), Math.max(from, to)],
      label = names[Math.floor(lane)];
    if (!label || (end_s - start_s) * surface.scale[0] < LEAST_DRAG_PX) return undefined;
    return { label, start_s: Math.max(start_s, shown[0].start_s), end_s: Math.min(end_s, shown[0].end_s) };
  }
  surface.onDrag(
    (from) => {
      if (!shown) return;
      seek(from[0]);
      return (to) => {
        dragged = boutOf(from, to);
        seek(to[0]);
      };
    },
    (from, to) => {
      dragged = undefined;
      if (boutOf(from, to)) drawn(boutOf(from, to));
    },
  );
  return { element: surface.element, draw };
}
