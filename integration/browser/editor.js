// Tries the VS Code extension in code-server, and takes the README's picture of it.

import { browse, lake, shows, until } from "./harness.js";

const [folder, url] = process.argv.slice(2);

await browse(
  async (visit) => {
    const page = await visit(url);
    const icon = page.getByRole("tab", { name: /^Lake/ });
    await shows(icon, /^\d$/);
    await icon.click();
    await page.getByText("acme-cart-tests").click();
    await shows(page, "Do you want to proceed?");
    await page.getByText("attached to session").waitFor({ state: "hidden" });
    await page.screenshot({ path: `${folder}/editor.png` });

    await lake("--new", "--name", "just-made");
    await shows(page, "just-made");
    const count = async () => JSON.parse(await lake("--list", "--json")).filter((s) => s.backend === "native").length;
    const before = await count();
    await page.getByText("just-made").focus();
    await page.keyboard.press("F1");
    await page.keyboard.type("Create New Terminal (With Profile)");
    await page.getByRole("option", { name: "With Profile" }).first().click();
    await page.getByRole("option", { name: "Lake" }).click();
    await until("the profile has made a session", async () => (await count()) === before + 1);
  },
  { strict: false },
);
