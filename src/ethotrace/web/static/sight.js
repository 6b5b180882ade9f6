// The design and the results show the groups. A blind rater sees them only after asking to, and only in this tab.

import { button, empty, refresh } from "./dom.js";
import { user } from "./store.js";

const SCREENS = ["#study", "#settings"];
const asked = () => `sight ${user.study} ${user.rater}`;

export const allowSight = () => sessionStorage.setItem(asked(), "yes");

// What to add to a request, so that the server names things as this screen may show them.
export const inSight = () => ({
  blind: user.blind && !(SCREENS.includes(location.hash) && sessionStorage.getItem(asked())),
});

export function curtain() {
  const lift = () => {
    allowSight();
    refresh();
  };
  return empty(
    "This screen shows the groups",
    "If you are a rater, stay blind: choose another screen above.",
    button("Show the groups", lift, { main: true }),
  );
}
