// Building the page. Text always goes in as text, so that names can hold anything.

import { remember } from "./store.js";

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return Object.assign(element, properties);
}

// Builds the screen anew.
export const refresh = () => dispatchEvent(new Event("refresh"));

// A name as the server simplifies it.
export const simple = (name) =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .replaceAll(" ", "_");

// The key of each of the first ten choices.
export const digit = (i) => (i < 10 ? `${(i + 1) % 10}` : undefined);

export function swatch(colour) {
  const made = h("span.swatch");
  made.style.background = colour;
  return made;
}

// The link to the screen that mends a problem, unless that is this one.
export function remedyOf({ screen, link, recording }) {
  const onclick = () => recording && remember(`${screen} shown`, recording);
  return screen && `#${screen}` !== location.hash ? h("a", { href: `#${screen}`, onclick }, link) : "";
}

export function showError(error) {
  const bar = document.querySelector("#error");
  bar.hidden = !error;
  if (error)
    bar.replaceChildren(
      h("span", {}, error.message),
      remedyOf(error),
      button("Dismiss", () => showError(null)),
    );
}

// A button whose key, if it has one, works anywhere on the screen.
export function button(text, action, { key, hint = key?.toUpperCase(), main } = {}) {
  const made = h(
    main ? "button.main" : "button",
    { type: "button", onclick: action },
    text,
    key && h("kbd", {}, hint),
  );
  if (key) made.dataset.key = key;
  return made;
}

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target.matches("input:not([type=checkbox]), select")
    )
      return;
    if (event.key === " " && event.target.matches("button:focus-visible, input")) return;
    const key = /^Digit/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase();
    const target = [...document.querySelectorAll("[data-key]")].find(
      (element) => element.dataset.key === key && !element.closest("[hidden]"),
    );
    if (!target || target.disabled || (event.repeat && !key.startsWith("arrow"))) return;
    event.preventDefault();
    target.dispatchEvent(new MouseEvent("click", { shiftKey: event.shiftKey }));
  });
  document.addEventListener(
    "change",
    (event) => event.target.matches("select") && !event.target.size && event.target.blur(),
  );
}

export const field = (text, input) => h("label.field", {}, h("span.quiet", {}, text), input);
export const working = (text) => h("p.quiet", {}, h("progress", { ariaLabel: text }), ` ${text}`);
export const words = (name) => name.replaceAll("_", " ").replaceAll("+", " or ");
export const capital = (name) => name[0].toUpperCase() + words(name.slice(1));
export const counted = (count, noun) =>
  `${count} ${noun}${count === 1 ? "" : /(s|ch|sh|x)$/.test(noun) ? "es" : "s"}`;
export const empty = (title, text, ...more) =>
  h(".card.empty", {}, h("h2", {}, title), h("p.quiet", {}, text), ...more);

// The list of values that an input offers, which must be put on the page too.
export function suggesting(input, values) {
  const id = input.getAttribute("list") ?? crypto.randomUUID();
  input.setAttribute("list", id);
  return h(
    "datalist",
    { id },
    values.map((value) => h("option", { value })),
  );
}

// `options` are [value, text] pairs.
export function select(name, options, value, onchange) {
  const made = h(
    "select",
    { ariaLabel: name },
    options.map(([value, text]) => h("option", { value }, text)),
  );
  made.onchange = () => onchange(made.value);
  return Object.assign(made, value === undefined ? {} : { value });
}

export function clock(seconds) {
  const total = Math.round(seconds * 100) / 100;
  const minutes = String(Math.floor(total / 60) % 60).padStart(2, "0");
  return `${Math.floor(total / 3600)}:${minutes}:${(total % 60).toFixed(2).padStart(5, "0")}`;
}

export function seconds(text) {
  if (!text.trim()) throw new Error("Type a time, such as 90 or 1:30.");
  if (!/^\d+(:[0-5]?\d){0,2}([.,]\d+)?$/.test(text.trim()))
    throw new Error(`Write “${text}” as h:mm:ss, as m:ss or as seconds.`);
  return text.split(":").reduce((sum, part) => 60 * sum + Number(part.replace(",", ".")), 0);
}
