// Links to the servers that working copies run.

import { h } from "./dom.js";
import { call, whenChanged } from "./link.js";
import { state } from "./state.js";

/** @import {Host, Part, Preview} from "./types.js" */

/**
 * Only this machine's are links. Another's are on its own loopback, and its word is not followed.
 *
 * @param {Host} host
 * @param {Preview} preview
 */
function card(host, { url, port, working_copy }) {
  const address = host.local ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : h("span", {}, `${url} on ${host.name}. Forward its port with ssh -L.`);
  return h("div", "card", address, h("small", "clip muted", `${working_copy} · port ${port ?? "unknown"}`));
}

/** @returns {Part} */
export function previews() {
  const element = h("div", "page");
  let shown = "";
  const refresh = whenChanged(async () => {
    const hosts = state.hosts.filter((host) => host.state === "online");
    const found = await Promise.all(hosts.map((host) => call("previews", { host: host.name }).catch(() => [])));
    if (shown === JSON.stringify(found)) return;
    shown = JSON.stringify(found);
    const cards = found.flatMap((list, i) => list.map((preview) => card(hosts[i], preview)));
    element.replaceChildren(cards.length > 0 ? h("div", "cards", ...cards) : h("p", "empty", "No previews. Serve one from a session's actions, or with: lake SESSION --preview"));
  });
  return { element, update: () => void refresh(`${state.version}`) };
}
