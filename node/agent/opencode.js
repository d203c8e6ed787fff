// Tells Lake Terminal which shell commands OpenCode runs. It passes on no prompt
// and no output.
import { spawn } from "node:child_process";

const lake = "lake";
const events = ["session.created", "session.idle", "permission.asked", "permission.replied"];

/**
 * @typedef {{ sessionID?: string, callID?: string, tool?: string, args?: { command?: string } }} Input
 * @typedef {{ args?: { command?: string }, metadata?: { exit?: number | null } }} Output
 * @typedef {{ type: string, properties?: { sessionID?: string, info?: { parentID?: string } } }} BusEvent
 */

/** @param {{ directory?: string }} context */
export const LakeTerminal = async ({ directory }) => {
  /** @type {Map<string | undefined, string | undefined>} */
  const roots = new Map();
  /** @param {string | undefined} session */
  const rootOf = (session) => roots.get(session) ?? session;

  /**
   * Never fails, so that a missing binary cannot stop the agent.
   * @param {string | undefined} session
   * @param {object} payload
   * @returns {Promise<void>}
   */
  const tell = (session, payload) =>
    new Promise((done) => {
      try {
        const hook = spawn(lake, ["--hook", "opencode"], { stdio: ["pipe", "ignore", "ignore"] });
        hook.on("error", () => done()).on("close", () => done());
        hook.stdin.on("error", () => done());
        hook.stdin.end(JSON.stringify({ ...payload, root: rootOf(session), cwd: directory }));
      } catch {
        done();
      }
    });

  /** @param {string} hook */
  const callback = (hook) =>
    /** @type {(input: Input, output: Output) => Promise<void>} */
    (
      async ({ sessionID, callID, tool, args }, output) => {
        if (tool !== undefined && tool !== "bash") return;
        const input = { sessionID, callID, tool, args: { command: (output?.args ?? args)?.command } };
        await tell(sessionID, { hook, input, output: { metadata: { exit: output?.metadata?.exit } } });
      }
    );

  return {
    "chat.message": callback("chat.message"),
    "tool.execute.before": callback("tool.execute.before"),
    "tool.execute.after": callback("tool.execute.after"),
    /** @type {(input: Input, output: { env: Record<string, string | undefined> }) => Promise<void>} */
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = rootOf(sessionID);
    },
    /** @type {(message: { event: BusEvent }) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      if (!events.includes(type)) return;
      const sessionID = properties?.sessionID;
      const parent = properties?.info?.parentID;
      if (parent) roots.set(sessionID, rootOf(parent));
      await tell(sessionID, { hook: "event", event: { type, properties: { sessionID, info: { parentID: parent } } } });
    },
  };
};
