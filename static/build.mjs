// Bundles the browser code into webapp/static, where Django and the wheel find it.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const out = "webapp/static";

async function iconSprite() {
  const names = new Set();
  for (const file of await readdir("templates", { recursive: true })) {
    if (!file.endsWith(".html")) continue;
    const template = await readFile(`templates/${file}`, "utf8");
    for (const [, name] of template.matchAll(/icon "([\w-]+)"/g)) names.add(name);
  }
  const symbols = [...names].sort().map(async (name) => {
    const svg = await readFile(`node_modules/@tabler/icons/icons/outline/${name}.svg`, "utf8");
    const shapes = svg.slice(svg.indexOf(">") + 1, svg.lastIndexOf("</svg>"));
    return `<symbol id="${name}" viewBox="0 0 24 24">${shapes}</symbol>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg">${(await Promise.all(symbols)).join("")}</svg>`;
}

await rm(out, { recursive: true, force: true });
await mkdir(out, { recursive: true });
const common = { bundle: true, minify: true, outdir: out, target: "es2022", logLevel: "warning" };
await Promise.all([
  build({
    ...common,
    entryPoints: ["static/site.ts", "static/site.css", "static/logo.svg"],
    format: "esm",
    splitting: true,
    loader: { ".woff2": "file", ".svg": "copy" },
    // htmx has an eval that our configuration turns off.
    logOverride: { "direct-eval": "silent" },
  }),
  // Not a module, so that it runs before the first paint.
  build({ ...common, entryPoints: ["static/early.ts"] }),
  iconSprite().then((sprite) => writeFile(`${out}/icons.svg`, sprite)),
]);
