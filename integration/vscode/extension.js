// Shows Lake's sessions in VS Code, through `lake --status` and `lake --subscribe` alone.

const { execFile, spawn } = require("node:child_process");
const { basename } = require("node:path");
const { promisify } = require("node:util");
const vscode = require("vscode");

/**
 * @typedef {object} Session the part of docs/schema/status.json that is shown
 * @property {string} id
 * @property {string | null} name
 * @property {string} state
 * @property {boolean} reconnectable
 * @property {boolean} archived
 * @property {string} cwd
 * @property {string | null} project
 * @property {string | null} working_copy
 * @property {string} attention
 * @property {{reason: string} | null} episode
 * @property {{provider: string, state: string, resident?: boolean} | null} agent
 *
 * @typedef {vscode.TreeItem & {children?: Item[]}} Item
 */

const RETRY_MS = 3000;
const binary = () => vscode.workspace.getConfiguration("lake").get("path", "lake");

/**
 * Gives the sessions now, and again after each event. Subscribing after the first
 * status's cursor leaves no gap.
 *
 * @param {(sessions: Session[], trouble?: string) => void} show
 * @param {AbortSignal} signal
 */
async function follow(show, signal) {
  const look = async () => {
    const { stdout } = await promisify(execFile)(binary(), ["--status", "--json", "--local-only"], { maxBuffer: 1 << 28, signal });
    /** @type {{cursor: string, sessions: Session[]}} */
    const status = JSON.parse(stdout);
    show(status.sessions);
    return status.cursor;
  };
  while (!signal.aborted) {
    try {
      const events = spawn(binary(), ["--subscribe", "--local-only", "--after", await look()], { signal, stdio: ["ignore", "pipe", "ignore"] });
      events.on("error", () => events.stdout.destroy());
      try {
        // Events that come during a look arrive as one piece.
        for (const pieces = events.stdout[Symbol.asyncIterator](); !(await pieces.next()).done; ) await look();
      } finally {
        events.kill();
      }
    } catch (error) {
      const { code, stderr, message } = /** @type {NodeJS.ErrnoException & {stderr?: string}} */ (error);
      show([], code === "ENOENT" ? `There is no "${binary()}". Install Lake, or set lake.path.` : stderr || message);
    }
    await new Promise((rested) => setTimeout(rested, RETRY_MS));
  }
}

/**
 * @param {Session} s
 * @returns {Item}
 */
function itemOf(s) {
  const doing = s.agent?.resident && s.agent.state !== "unknown" ? s.agent.state : s.state;
  const [words, icon, colour] = {
    required: ["needs you", "bell-dot", "charts.red"],
    idle: ["take a look", "bell", "charts.yellow"],
  }[s.attention] ?? [doing, s.agent ? "hubot" : "terminal", "foreground"];
  return {
    id: s.id,
    label: s.name ?? s.id,
    description: [words, s.agent?.provider].filter(Boolean).join(" · "),
    tooltip: [s.episode?.reason, s.cwd, !s.reconnectable && "Lake only observes it, so it cannot be attached to."].filter(Boolean).join("\n"),
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    command: s.reconnectable ? { command: "lake.attach", title: "Attach", arguments: [s] } : undefined,
  };
}

/**
 * Groups sessions by working copy, with those that need someone first.
 *
 * @param {Session[]} sessions
 */
function treeOf(sessions) {
  /** @type {Map<string, Item>} */
  const groups = new Map();
  for (const s of [...sessions].sort((a, b) => Number(b.episode !== null) - Number(a.episode !== null))) {
    const id = `in ${s.working_copy}`;
    const label = [...new Set([s.project, s.working_copy])].flatMap((path) => (path ? [basename(path)] : [])).join(" › ") || "Elsewhere";
    if (!groups.has(id)) groups.set(id, { id, label, collapsibleState: vscode.TreeItemCollapsibleState.Expanded, children: [] });
    groups.get(id)?.children?.push(itemOf(s));
  }
  return [...groups.values()];
}

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  /** @type {Item[]} */
  let tree = [];
  /** @type {vscode.EventEmitter<void>} */
  const changed = new vscode.EventEmitter();
  /** @type {vscode.TreeDataProvider<Item>} */
  const treeDataProvider = { onDidChangeTreeData: changed.event, getTreeItem: (item) => item, getChildren: (item) => item?.children ?? tree };
  const view = vscode.window.createTreeView("lake.sessions", { treeDataProvider });

  /** @type {Map<string, vscode.Terminal>} */
  const terminals = new Map();
  const attach = (/** @type {Session} */ s) => {
    const known = terminals.get(s.id);
    const terminal = known && !known.exitStatus ? known : vscode.window.createTerminal({ name: s.name ?? s.id, shellPath: binary(), shellArgs: [s.id] });
    terminals.set(s.id, terminal);
    terminal.show();
  };
  const shell = () => ({ name: "Lake", shellPath: binary() });
  const stop = new AbortController();
  context.subscriptions.push(
    view,
    { dispose: () => stop.abort() },
    vscode.commands.registerCommand("lake.attach", attach),
    vscode.commands.registerCommand("lake.new", () => vscode.window.createTerminal(shell()).show()),
    vscode.window.registerTerminalProfileProvider("lake.shell", { provideTerminalProfile: () => new vscode.TerminalProfile(shell()) }),
  );

  follow((sessions, trouble) => {
    const live = sessions.filter((s) => (s.state === "idle" || s.state === "running") && (!s.archived || s.episode));
    const waiting = live.filter((s) => s.episode).length;
    tree = treeOf(live);
    view.badge = { value: waiting, tooltip: `${waiting} waiting for you` };
    view.message = trouble ?? (live.length > 0 ? undefined : "No sessions yet. Start one with +.");
    changed.fire();
  }, stop.signal);
};
