// What the node last said, and how this window is laid out.

import { follow } from "./link.js";

/** @import {AgentMap, Host, ListChange, Session} from "./types.js" */

export const state = {
  /** @type {"connecting" | "online" | "node down" | "offline"} */
  connection: "connecting",
  tries: 0,
  readOnly: true,
  cursor: "",
  /** Counts the statuses, since some changes have no event. */
  version: 0,
  /** @type {Host[]} */
  hosts: [],
  /** @type {Map<string, Session>} by ref */
  sessions: new Map(),
  /** @type {{ref: string, map?: AgentMap, failure?: string}} the selected session's */
  agents: { ref: "" },
};

export const phone = matchMedia("(max-width: 760px)");

/** @typedef {{panes: string[], column: boolean}} Tab */

export const layout = {
  page: "Terminals",
  /** @type {Tab[]} */
  tabs: [],
  selected: "",
  navigator: true,
  folded: ["Archived"],
};

// A window has its own layout. A new one starts from that which was changed last.
try {
  Object.assign(layout, JSON.parse(sessionStorage.getItem("layout") ?? localStorage.getItem("layout") ?? "{}"));
} catch {
  // The usual one serves.
}

/** @type {(() => void)[]} */
export const listeners = [];

export function changed() {
  for (const listener of listeners) listener();
}

/** @param {Partial<typeof layout>} [change] */
export function arrange(change) {
  Object.assign(layout, change);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem("layout", JSON.stringify(layout));
  } catch {
    // It then lasts until a reload.
  }
  changed();
}

/** The tab that has the selected session. */
export const currentTab = () => layout.tabs.find((tab) => tab.panes.includes(layout.selected));

/**
 * Shows a session's terminal.
 *
 * @param {string} ref
 * @param {"row" | "column"} [split] puts it in the current tab, and not in one of its own
 */
export function open(ref, split) {
  const current = currentTab();
  if (split && current && !current.panes.includes(ref)) {
    remove(ref);
    current.panes.push(ref);
    current.column = split === "column";
  } else if (!layout.tabs.some((tab) => tab.panes.includes(ref))) {
    layout.tabs.push({ panes: [ref], column: false });
  }
  arrange({ page: "Terminals", selected: ref, navigator: layout.navigator && !phone.matches });
}

/** @param {string} ref */
function remove(ref) {
  for (const tab of layout.tabs) tab.panes = tab.panes.filter((pane) => pane !== ref);
  layout.tabs = layout.tabs.filter((tab) => tab.panes.length > 0);
}

/** @param {string} ref whose panel goes; the session runs on */
export function close(ref) {
  const current = currentTab();
  remove(ref);
  arrange({ selected: layout.selected === ref ? (current?.panes[0] ?? layout.tabs.at(-1)?.panes[0] ?? "") : layout.selected });
}

/** @template T */
function heldList() {
  /** @type {Map<string, T>} */
  let held = new Map();
  return (/** @type {ListChange<T>} */ change) => {
    const keys = change.order ?? [...held.keys()];
    held = new Map(keys.map((key) => [key, /** @type {T} */ (change.set?.[key] ?? held.get(key))]));
    return [...held.values()];
  };
}

export function watch() {
  const hosts = /** @type {typeof heldList<Host>} */ (heldList)();
  const sessions = /** @type {typeof heldList<Session>} */ (heldList)();
  follow("watch", {}, ({ read_only, change }) => {
    // A new stream starts from nothing, and says no order for a list that is empty.
    if (state.connection === "offline") sessions({ order: [] });
    state.readOnly = read_only;
    state.connection = change ? "online" : "node down";
    if (change) {
      state.version++;
      state.cursor = change.cursor;
      state.hosts = hosts(change.hosts);
      state.sessions = new Map(sessions(change.sessions).map((s) => [s.ref, s]));
    }
    changed();
  });
}
