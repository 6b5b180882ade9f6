// A small drawing of each strategy, in a pool of radius 1.

import { edgeOf, FAINT, INK, Surface } from "./canvas.js";

const GOAL = [-0.45, 0.2];
const around = ([x, y], radius, angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];

// From the share of the way along, 0 to 1, to a place.
const COURSES = {
  thigmotaxis: (t) => around([0, 0], 0.88, 4.6 * t - 2.6),
  incursion: (t) => around([0, 0], 0.9 - 0.36 * Math.sin(9.4 * t) ** 2, 4 * t - 2.2),
  scanning: (t) => [0.2 + 0.42 * Math.sin(7 * t), 0.5 * Math.sin(4.5 * t + 3.6)],
  focused_search: (t) => around([0.3 + 0.15 * t, -0.3], 0.17 + 0.07 * Math.sin(9 * t), 17 * t),
  chaining: (t) => around([0, 0], 0.5, 5.8 * t),
  self_orienting: (t) => [
    0.15 + 0.17 * (9 * t - 4.5) - 0.4 * Math.sin(9 * t - 4.5) * Math.exp(-0.04 * (9 * t - 4.5) ** 2),
    -0.3 + 0.3 * Math.cos(9 * t - 4.5),
  ],
  scanning_surroundings: (t) => [-0.25 + 3.2 * (t - 0.5) ** 2, 1.4 * t - 0.6],
  target_scanning: (t) => around(GOAL, 0.27 + 0.08 * Math.sin(8 * t), 13 * t),
};

export function guide(name, colour) {
  const surface = new Surface("canvas", "", 120, 120);
  surface.frame([-1.05, -1.05, 1.05, 1.05], { up: true });
  surface.line(edgeOf({ centre: [0, 0], radius: 1 }), FAINT, 3, { closed: true });
  surface.dot(GOAL, INK, 6);
  if (Object.hasOwn(COURSES, name))
    surface.line(
      Array.from({ length: 100 }, (_, i) => COURSES[name](i / 99)),
      colour,
      5,
    );
  return surface.element;
}
