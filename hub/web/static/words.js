// Says in words what the node has observed.

/** @import {Agent, Session, Usage} from "./types.js" */

/** @param {Session} s */
export const isLive = (s) => s.state === "idle" || s.state === "running";

/** @param {Session} s */
export const isNeedy = (s) => s.episode !== null && isLive(s);

/** @param {string} ref */
export const hostOf = (ref) => ref.slice(0, Math.max(ref.lastIndexOf(":"), 0));

/** @param {Session} s */
export const nameOf = (s) => s.name ?? s.id;

/** @param {Session} s */
export const labelOf = (s) => s.ref.slice(0, -s.id.length) + nameOf(s);

/** @param {Session} s */
export const whoOf = (s) => s.agent?.provider ?? (s.initiator === "human" ? "person" : "script");

/** @param {Agent | null} agent */
export const authorOf = (agent) => (agent ? [agent.provider, agent.session?.slice(-6)].filter(Boolean).join(" ") : "person");

/** @param {Session} s */
export function groupOf(s) {
  const folders = [...new Set([s.project, s.working_copy])].map((path) => path?.split("/").at(-1));
  return [hostOf(s.ref), ...folders].filter(Boolean).join(" › ");
}

export const SHELVES = ["Needs you", "Active", "Recent", "Archived"];

/** @param {Session} s */
export const shelfOf = (s) => SHELVES[isNeedy(s) ? 0 : s.archived ? 3 : isLive(s) ? 1 : 2];

/**
 * Orders sessions by shelf. Those that need someone go oldest first, and the rest by host and working copy.
 *
 * @param {Iterable<Session>} sessions
 */
export function arranged(sessions) {
  const rank = (/** @type {Session} */ s) =>
    `${SHELVES.indexOf(shelfOf(s))} ${s.episode && isLive(s) ? Date.parse(s.episode.since) : `${hostOf(s.ref)} ${groupOf(s)}`}`;
  const ranked = [...sessions].map((s) => ({ s, rank: rank(s) }));
  return ranked.sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank)).map(({ s }) => s);
}

/**
 * @param {string} text
 * @param {string} search
 */
export const matches = (text, search) => search.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));

/** @param {Session} s */
export const searchable = (s) => [s.ref, s.name, s.cwd, s.command, whoOf(s), groupOf(s), standing(s)[0]].join("\n");

/**
 * @param {Session | undefined} s
 * @returns {[words: string, classes: string]}
 */
export function standing(s) {
  if (!s) return ["gone", "standing muted"];
  if (s.stale) return ["stale", "standing muted"];
  if (isNeedy(s)) return [s.attention === "required" ? "needs you" : "take a look", `standing ${s.attention}`];
  if (!isLive(s)) return [[s.state, s.exit_code].join(" ").trim(), "standing muted"];
  const words = s.agent?.resident && s.agent.state !== "unknown" ? s.agent.state : s.state;
  return [words, words === "working" || words === "running" ? "standing good" : "standing muted"];
}

/** @param {string | number} time */
export function clock(time) {
  const at = new Date(time);
  return at.toDateString() === new Date().toDateString() ? at.toLocaleTimeString() : at.toLocaleString();
}

/** @param {Usage} usage */
export function usageOf(usage) {
  const parts = [
    usage.tokens !== null && `${usage.tokens.toLocaleString()} tokens`,
    usage.cost_usd !== null && `$${usage.cost_usd.toFixed(2)}`,
    usage.context_percent !== null && `${Math.round(usage.context_percent)}% of its context`,
    ...usage.limits.map((limit) => `${Math.round(limit.used_percent)}% of ${limit.name}`),
    usage.state !== "available" && usage.state.replace("_", " "),
  ];
  return parts.filter(Boolean).join(", ");
}
