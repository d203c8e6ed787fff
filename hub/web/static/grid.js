// A live tile for each session.

import { emptiness } from "./actions.js";
import { h, Keyed, put } from "./dom.js";
import { found } from "./navigator.js";
import { screen } from "./screen.js";
import { open, state } from "./state.js";
import { labelOf, standing, whoOf } from "./words.js";

/** @import {Part} from "./types.js" */

/**
 * @param {string} ref
 * @returns {Part}
 */
function tile(ref) {
  const [name, who, badge, picture] = [h("b", "clip"), h("span", "muted grow"), h("span"), screen(ref)];
  picture.element.ariaHidden = "true";
  return {
    element: h("button", { className: "tile", onclick: () => open(ref) }, h("span", "row", name, who, badge), picture.element),
    update() {
      const s = state.sessions.get(ref);
      put(name, s ? labelOf(s) : ref);
      put(who, s ? whoOf(s) : "");
      put(badge, ...standing(s));
    },
    dispose: picture.dispose,
  };
}

/** @returns {Part} */
export function grid() {
  const [tiles, empty] = [new Keyed(h("div", "tiles"), tile), emptiness("No live session to show.")];
  return {
    element: h("div", "page", tiles.element, empty),
    update() {
      tiles.show(found().flatMap((s) => (s.reconnectable && !s.archived ? [s.ref] : [])));
      empty.hidden = tiles.parts.size > 0;
    },
    dispose: () => tiles.show([]),
  };
}
