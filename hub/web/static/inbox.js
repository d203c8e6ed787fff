// What needs a person, and the browser's notifications of it.

import { sendForm } from "./actions.js";
import { button, h, Keyed, put } from "./dom.js";
import { call } from "./link.js";
import { screen } from "./screen.js";
import { arrange, open, state } from "./state.js";
import { arranged, clock, isNeedy, labelOf, standing, whoOf } from "./words.js";

/** @import {Part} from "./types.js" */

export const needy = () => arranged([...state.sessions.values()].filter(isNeedy));

/** @type {Record<string, string | undefined>} the key that allows just the one thing asked */
const ALLOW_ONCE = { claude: "1", codex: "y" };

/** A card that is younger than this may have slid under a finger that was meant for another. */
const SETTLE_MS = 500;

/**
 * Its buttons answer its own episode, and never a later one.
 *
 * @param {string} key a session's ref, and its episode's id
 * @returns {Part}
 */
function card(key) {
  const [ref, id] = key.split(" ");
  const [name, badge, reason, question, picture, reply] = [h("b", "clip"), h("span"), h("span", "muted"), h("pre"), screen(ref), sendForm(ref)];
  const press = (/** @type {string} */ key) => call("send", { session: ref, keys: [key], if_waiting: id });
  let allowKey = "";
  const answers = [button("Allow once", () => press(allowKey), "primary writes"), button("Deny", () => press("Escape"), "writes")];
  const read = button("Mark read", () => call("mark", { session: ref, read: true }), "writes");
  const element = h("section", "card", h("div", "row", name, badge, reason), question, picture.element, h("div", "row", ...answers, button("Open", () => open(ref)), read, reply.element));
  let [place, timer] = [-1, 0];
  return {
    element,
    update() {
      const s = state.sessions.get(ref);
      if (!s?.episode) return;
      const { episode } = s;
      allowKey = (episode.kind === "permission" && ALLOW_ONCE[s.agent?.provider ?? ""]) || "";
      put(name, (element.ariaLabel = labelOf(s)));
      put(badge, ...standing(s));
      put(reason, `${episode.reason} · ${whoOf(s)} · since ${clock(episode.since)}`);
      put(question, episode.question ?? "");
      question.hidden = !episode.question;
      read.hidden = episode.read;
      picture.element.hidden = !s.reconnectable;
      reply.element.hidden = !s.reconnectable || episode.kind === "permission";
      reply.input.type = episode.kind === "password" ? "password" : "text";
      for (const answer of answers) answer.hidden = !allowKey || !s.reconnectable;

      const now = [...(element.parentElement?.children ?? [])].indexOf(element);
      if (now === place) return;
      place = now;
      answers[0].disabled = true;
      clearTimeout(timer);
      timer = setTimeout(() => (answers[0].disabled = false), SETTLE_MS);
    },
    dispose: picture.dispose,
  };
}

const permission = () => globalThis.Notification?.permission;

/** @returns {Part} */
export function inbox() {
  const [cards, empty] = [new Keyed(h("div", "cards"), card), h("p", "empty", "Nothing needs you.")];
  const enable = button("Notify me in this browser", () => Notification.requestPermission().then(() => arrange()));
  return {
    element: h("div", "page", cards.element, empty, h("div", "row", enable)),
    update() {
      cards.show(needy().map((s) => `${s.ref} ${s.episode?.id}`));
      empty.hidden = cards.parts.size > 0;
      enable.hidden = permission() !== "default";
    },
    dispose: () => cards.show([]),
  };
}

/** @type {Set<string> | undefined} */
let told;

/** Tells once of each episode that becomes required while the page is open. */
export function notify() {
  if (state.version === 0) return;
  const required = needy().filter((s) => s.attention === "required");
  const fresh = required.filter(({ episode, stale }) => episode && told && !told.has(episode.id) && !episode.read && !episode.repeats && !stale);
  told = new Set(required.map((s) => s.episode?.id ?? ""));
  if (fresh.length === 0 || permission() !== "granted") return;
  const title = fresh.length === 1 ? `${labelOf(fresh[0])} needs you` : `${fresh.length} sessions need you`;
  try {
    // The tag makes one of what several windows say.
    new Notification(title, { body: fresh[0].episode?.reason, tag: fresh[0].episode?.id }).onclick = () => {
      window.focus();
      arrange({ page: "Inbox" });
    };
  } catch {
    // Some phones' browsers let no page do this. The title still has the count.
  }
}
