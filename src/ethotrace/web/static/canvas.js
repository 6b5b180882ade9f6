// Drawing in the units of the data.

import { h } from "./dom.js";

export const INK = "#1f2933",
  FAINT = "#c3cad0",
  BLUE = "#0072b2",
  ORANGE = "#d55e00",
  YELLOW = "#f0e442";

export async function picture(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  return image;
}

export function bounds(points, margin) {
  const range = (axis) =>
    points.reduce(
      ([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])],
      [Infinity, -Infinity],
    );
  const [[left, right], [top, bottom]] = [range(0), range(1)];
  const extra = margin * Math.max(right - left, bottom - top);
  return [left - extra, top - extra, right + extra, bottom + extra];
}

export function edgeOf({ centre, radius, corners, shape = centre ? "circle" : "polygon" }) {
  if (shape === "polygon") return corners;
  if (shape === "rectangle")
    return [corners[0], [corners[1][0], corners[0][1]], corners[1], [corners[0][0], corners[1][1]]];
  return Array.from({ length: 90 }, (_, i) =>
    [Math.cos, Math.sin].map((turn, axis) => centre[axis] + radius * turn((i * Math.PI) / 45)),
  );
}

export function middleOf(region) {
  const [left, top, right, bottom] = bounds(edgeOf(region), 0);
  return [(left + right) / 2, (top + bottom) / 2];
}

export function sectorEdge(wall, { angle_deg, width_deg, inner = 0, outer }) {
  const [x, y] = middleOf(wall),
    angles = Array.from({ length: 30 }, (_, i) => ((angle_deg + width_deg * (i / 29 - 0.5)) * Math.PI) / 180);
  const arc = (radius) => angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
  return [...arc(outer ?? bounds(edgeOf(wall), 0)[2] - x), ...arc(inner).reverse()];
}

export class Surface {
  constructor(tag, name, width, height) {
    this.element = h(tag, { width, height, ariaLabel: name, role: "img" });
    this.pen = this.element.getContext("2d");
  }

  // Start a new picture of a box [left, top, right, bottom]. With `up`, y runs upward, as in the report.
  frame([left, top, right, bottom], { stretch = false, up = false } = {}) {
    const { width, height } = this.element;
    const scales = [width / (right - left), height / (bottom - top)];
    this.scale = stretch ? scales : scales.map(() => Math.min(...scales));
    if (up) this.scale[1] *= -1;
    this.shift = [
      width / 2 - (this.scale[0] * (left + right)) / 2,
      height / 2 - (this.scale[1] * (top + bottom)) / 2,
    ];
    this.pen.clearRect(0, 0, width, height);
  }

  pixel(point) {
    return point.map((value, axis) => value * this.scale[axis] + this.shift[axis]);
  }

  pointAt(event) {
    const box = this.element.getBoundingClientRect(),
      zoom = this.element.width / box.width;
    return [event.clientX - box.left, event.clientY - box.top].map(
      (value, axis) => (value * zoom - this.shift[axis]) / this.scale[axis],
    );
  }

  image(image) {
    this.pen.drawImage(
      image,
      ...this.pixel([-0.5, -0.5]),
      image.width * this.scale[0],
      image.height * this.scale[1],
    );
  }

  // A point with a null in it breaks the line.
  line(points, colour, width, { closed = false, dashed = false } = {}) {
    const pen = Object.assign(this.pen, {
      strokeStyle: colour,
      lineWidth: width,
      lineJoin: "round",
      lineCap: "round",
    });
    pen.setLineDash(dashed ? [8, 8] : []);
    pen.beginPath();
    for (const [i, point] of points.entries()) {
      if (point.includes(null)) continue;
      if (i && !points[i - 1].includes(null)) pen.lineTo(...this.pixel(point));
      else pen.moveTo(...this.pixel(point));
    }
    if (closed) pen.closePath();
    pen.stroke();
  }

  dot(point, colour, radius) {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    this.pen.arc(...this.pixel(point), radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  band(from, to, colour, top = 0, bottom = 1) {
    const [left, right] = [from, to].map((x) => this.pixel([x, 0])[0]),
      { height } = this.element;
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top * height, Math.max(3, right - left), (bottom - top) * height);
  }

  text(point, text, colour, size = 20) {
    const [x, y] = this.pixel(point);
    Object.assign(this.pen, { fillStyle: colour, font: `${size}px system-ui` }).fillText(text, x + 10, y - 8);
  }

  // `start` gets the point where a drag begins, and may return a function that gets each later point.
  // If it does, `end` gets the first point and the last.
  onDrag(start, end) {
    this.element.onpointerdown = (down) => {
      const from = this.pointAt(down),
        move = start(from);
      this.element.setPointerCapture(down.pointerId);
      this.element.onpointermove = (event) => move?.(this.pointAt(event));
      this.element.onpointerup = (event) => {
        this.element.onpointermove = this.element.onpointerup = null;
        if (move) end?.(from, this.pointAt(event));
      };
    };
  }
}

// Call `step` with the seconds that have passed, for as long as the element is on the page.
export function animate(element, step) {
  let before,
    shown = false;
  requestAnimationFrame(function frame(now) {
    if (shown && !element.isConnected) return;
    shown = element.isConnected;
    if (before && shown) step(Math.min(0.1, (now - before) / 1000));
    before = now;
    requestAnimationFrame(frame);
  });
}
