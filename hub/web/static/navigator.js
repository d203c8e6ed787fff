// The list of sessions, by shelf, host, project and working copy.

import { button, byId, h, Keyed, put } from "./dom.js";
import { arrange, layout, open, phone, state } from "./state.js";
import { arranged, groupOf, isNeedy, matches, nameOf, searchable, shelfOf, standing, whoOf } from "./words.js";

/** @import {Part, Session} from "./types.js" */

const search = /** @type {HTMLInputElement} */ (byId("search"));

/** The sessions that the search finds, in their order. */
export const found = () => arranged(state.sessions.values()).filter((s) => !search.value || matches(searchable(s), search.value));

/** @type {Map<string, number>} */
const counts = new Map();
const isFolded = (/** @type {string} */ shelf) => layout.folded.includes(shelf) && !search.value;

/**
 * @param {string} name
 * @returns {Part}
 */
function shelf(name) {
  const toggle = () => arrange({ folded: isFolded(name) ? layout.folded.filter((other) => other !== name) : [...layout.folded, name] });
  const element = button("", toggle, "quiet shelf");
  return {
    element,
    update() {
      put(element, `${name} · ${counts.get(name)}`);
      element.ariaExpanded = String(!isFolded(name));
    },
  };
}

/**
 * @param {string} ref
 * @returns {Part}
 */
function session(ref) {
  const [name, badge, detail] = [h("b", "clip grow"), h("span"), h("small", "clip muted")];
  const element = h("button", "quiet session", h("span", "row", name, badge), detail);
  element.onclick = (event) => {
    if (layout.page === "Agents") arrange({ selected: ref, navigator: !phone.matches });
    else open(ref, event.shiftKey ? "row" : undefined);
  };
  /** @type {Session | undefined} */
  let drawn;
  return {
    element,
    update() {
      const s = state.sessions.get(ref);
      const current = String(layout.selected === ref);
      if (element.ariaCurrent !== current) element.ariaCurrent = current;
      if (!s || s === drawn) return;
      drawn = s;
      put(name, nameOf(s));
      put(badge, ...standing(s));
      put(detail, `${whoOf(s)} · ${(isNeedy(s) && s.episode?.reason) || (!s.agent?.resident && s.command) || s.cwd.split("/").at(-1) || "/"}`);
    },
  };
}

// A key is a kind, and then what it shows, on a line each.
const list = new Keyed(byId("shelves"), (key) => {
  const [kind, text] = key.split("\n");
  if (kind === "group") return { element: h("div", "group clip", text), update() {} };
  return kind === "shelf" ? shelf(text) : session(text);
});

export function updateNavigator() {
  byId("navigator").hidden = !layout.navigator;
  byId("fold").ariaExpanded = String(layout.navigator);
  const keys = [];
  let group = "";
  counts.clear();
  for (const s of found()) {
    const on = shelfOf(s);
    if (!counts.has(on)) {
      keys.push(`shelf\n${on}`);
      group = "";
    }
    counts.set(on, (counts.get(on) ?? 0) + 1);
    if (isFolded(on)) continue;
    if (groupOf(s) !== group) keys.push(`group\n${(group = groupOf(s)) || "this machine"}\n${s.ref}`);
    keys.push(`session\n${s.ref}`);
  }
  list.show(keys);
}

search.oninput = () => arrange();
byId("fold").onclick = () => arrange({ navigator: !layout.navigator });
byId("navigator").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [search, ...byId("shelves").querySelectorAll("button")];
  stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
};
