// A queue of things to judge, one at a time. Segments of path, candidate events and clips all go through it.
//
// `list` gives the queue as the server has it now, `load` gives what is needed to draw an item, and `show` draws it.
// Items in the queue have an `id`. One that the rater asked for is a `visit`, and need not be in the queue.

import { h, showError } from "./dom.js";
import { changeLabels, snapshot } from "./history.js";
import { delivered } from "./outbox.js";
import { remembering } from "./server.js";
import { own, recall, remember } from "./store.js";

const AHEAD = 2;
const ARBITER = "consensus";

const placeOn = (screen) => own(`${screen} place`);

// Have a review screen open on this item when it is next shown.
export const visit = (screen, item) => remember(placeOn(screen), { ...item, visit: true });

export class Review {
  items = [];
  wanted = undefined;
  shown = undefined; // the wanted item, once the rater can see it. Nothing else can be judged
  listing = false; // whether what the server last said may be out of date
  element = h(".stack");
  #turn = 0;

  constructor(screen, { list, load, keyOf, cached, show, listed }) {
    Object.assign(this, { list, show, listed, load: remembering(load, cached, keyOf) });
    [this.place, this.passed] = [placeOn(screen), own(`${screen} skipped`)];
    this.element.update = (cause) => {
      if (cause === "undo") this.open(recall(this.place));
      else this.load.forget();
      return this.refill();
    };
  }

  // Go on where the rater left off.
  async resume() {
    const before = recall(this.place);
    await this.refill(false);
    await this.open(
      before?.visit ? before : (this.items.find(({ id }) => id === before?.id) ?? this.items[0]),
    );
  }

  // The queue learns from each verdict. The page does not wait for that, and goes on with the order that it has.
  async refill(proceed = true) {
    const turn = ++this.#turn;
    this.listing = true;
    await delivered();
    const fresh = await this.list();
    if (turn !== this.#turn) return;
    const passed = recall(this.passed, []);
    this.items = fresh.queue.sort((a, b) => passed.indexOf(a.id) - passed.indexOf(b.id));
    this.listing = false;
    this.listed?.(fresh);
    if (proceed && !this.wanted) await this.open(this.items[0]);
  }

  async restart() {
    await this.open(undefined, true);
    await this.refill();
  }

  async open(item, waiting = this.listing) {
    [this.wanted, this.shown, this.element.ariaBusy] = [item, undefined, true];
    remember(this.place, item);
    if (!item && waiting) return;
    const loaded = item && (await this.load(item).catch((error) => this.wanted === item && showError(error)));
    if (this.wanted !== item) return;
    [this.shown, this.element.ariaBusy] = [loaded ? item : undefined, false];
    this.show(item, loaded);
    for (const next of this.items.filter(({ id }) => id !== item?.id).slice(0, AHEAD))
      this.load(next).catch(() => {});
  }

  // Who gives a verdict on an item.
  raterOf = (item, rater) => (item?.disputed ? ARBITER : rater);

  // Save a change as one step that can be undone. The `judged` items leave the queue, and the next is opened.
  // An undo brings back the item that was shown, with the `memo`, and the `drafts` as they were.
  settle(text, change, judged, { next = () => this.items[0], drafts = [], memo } = {}) {
    const before = {
      ...snapshot(...drafts),
      [this.place]: this.wanted && { ...this.wanted, memo, visit: true },
    };
    changeLabels(text, change, before);
    this.items = this.items.filter((item) => !judged.some(({ id }) => id === item.id));
    this.refill();
    return this.open(next());
  }

  // The item comes last from now on.
  pass(item) {
    if (!item?.id) return;
    remember(this.passed, [...recall(this.passed, []).filter((id) => id !== item.id), item.id]);
    this.items.sort((a, b) => (a.id === item.id) - (b.id === item.id));
  }

  skip() {
    if (this.element.ariaBusy === "true") return;
    this.pass(this.wanted);
    return this.open(this.items[0]);
  }
}
