// Renders terminal output with xterm.js. Each line of stdin is a Request, and
// is answered by one line of stdout: a State as xterm.go defines it, or an error.

import { Buffer } from "node:buffer";
import process from "node:process";
import { createInterface } from "node:readline";
import headless from "@xterm/headless";

// The addon reads its width table from the start of a Buffer's backing store,
// which holds the table only when Buffers are not pooled.
Buffer.poolSize = 0;
const { default: graphemes } = await import("@xterm/addon-unicode-graphemes");

/** @typedef {import("@xterm/headless").Terminal} Terminal */
/** @typedef {import("@xterm/headless").IBuffer} ScreenBuffer */
/** @typedef {import("@xterm/headless").IBufferCell} Cell */
/** @typedef {{cols: number, rows: number, data: string | null}} Request data is base64. */
/** @typedef {{text: string, styles: string, wrapped: boolean}} Line */

/**
 * The state that xterm.js has no public API for.
 * @typedef {object} Core
 * @property {{isCursorHidden: boolean, decPrivateModes: {cursorStyle?: string}}} coreService
 * @property {{activeEncoding: string}} coreMouseService
 * @property {{scrollTop: number, scrollBottom: number}} buffer
 */

const SCROLLBACK = 20000;

/**
 * @param {string} name
 * @param {boolean} isDefault
 * @param {boolean} isRGB
 * @param {number} value
 * @returns {string[]}
 */
function colour(name, isDefault, isRGB, value) {
  if (isDefault) return [];
  return [`${name}=${isRGB ? "#" + value.toString(16).padStart(6, "0") : value}`];
}

/**
 * Only the background of an empty cell shows, so only that is reported.
 * @param {Cell} cell
 * @returns {string}
 */
function style(cell) {
  const background = colour("bg", cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor());
  if (cell.getChars() === "") return background.join();
  const attributes = Object.entries({
    bold: cell.isBold(),
    dim: cell.isDim(),
    italic: cell.isItalic(),
    underline: cell.isUnderline(),
    blink: cell.isBlink(),
    inverse: cell.isInverse(),
    hidden: cell.isInvisible(),
    strike: cell.isStrikethrough(),
    overline: cell.isOverline(),
  });
  return [
    ...colour("fg", cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    ...background,
    ...attributes.filter(([, on]) => on).map(([name]) => name),
  ].join();
}

/**
 * @param {ScreenBuffer} buffer
 * @param {number} cols
 * @returns {Line[]}
 */
function lines(buffer, cols) {
  const cell = buffer.getNullCell();
  return Array.from({ length: buffer.length }, (_, y) => {
    const line = buffer.getLine(y);
    const runs = [];
    let text = "";
    let current = "";
    for (let x = 0, afterWide = false; x < cols && line?.getCell(x, cell); x++) {
      if (!afterWide) {
        text += cell.getChars() || " ";
        const next = style(cell);
        if (next !== current) runs.push(`${x}:${next}`);
        current = next;
      }
      afterWide = cell.getWidth() === 2;
    }
    return { text: text.replace(/ +$/, ""), styles: runs.join(" "), wrapped: y > 0 && Boolean(line?.isWrapped) };
  });
}

/** @param {Terminal} terminal */
function state(terminal) {
  const { _core: core } = /** @type {Terminal & {_core: Core}} */ (terminal);
  const { active, normal } = terminal.buffer;
  const { modes, cols } = terminal;
  const primary = lines(normal, cols);
  const altScreen = active.type === "alternate";
  return {
    scrollback: primary.slice(0, normal.baseY),
    rows: altScreen ? lines(active, cols) : primary.slice(normal.baseY),
    cursor: { row: active.cursorY, col: active.cursorX },
    modes: {
      altScreen,
      appCursor: modes.applicationCursorKeysMode,
      appKeypad: modes.applicationKeypadMode,
      bracketedPaste: modes.bracketedPasteMode,
      focus: modes.sendFocusMode,
      insert: modes.insertMode,
      origin: modes.originMode,
      noAutowrap: !modes.wraparoundMode,
      reverseWrap: modes.reverseWraparoundMode,
      cursorHidden: core.coreService.isCursorHidden,
      cursorShape: core.coreService.decPrivateModes.cursorStyle ?? "",
      mouse: modes.mouseTrackingMode.replace("none", ""),
      mouseFormat: core.coreMouseService.activeEncoding.replace("DEFAULT", ""),
      marginTop: core.buffer.scrollTop,
      marginBottom: terminal.rows - 1 - core.buffer.scrollBottom,
    },
  };
}

/** @param {Request} request */
async function render({ cols, rows, data }) {
  const terminal = new headless.Terminal({ cols, rows, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: "off" });
  try {
    terminal.loadAddon(new graphemes.UnicodeGraphemesAddon());
    let title = "";
    let replies = "";
    terminal.onTitleChange((text) => (title = text));
    terminal.onData((text) => (replies += text));
    await new Promise((resolve) => terminal.write(Buffer.from(data ?? "", "base64"), () => resolve(undefined)));
    return { ...state(terminal), title, replies };
  } finally {
    terminal.dispose();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await render(JSON.parse(line)).catch((error) => ({ error: String(error) }));
  process.stdout.write(JSON.stringify(reply) + "\n");
}
