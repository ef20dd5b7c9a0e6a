// Light or dark: the system's choice until the user makes their own.

const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function applyTheme(): void {
  root.dataset.bsTheme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
}

applyTheme();
system.addEventListener("change", applyTheme);
document.addEventListener("click", (event) => {
  if (!(event.target as Element).closest("[data-switch-theme]")) return;
  localStorage.setItem("theme", root.dataset.bsTheme === "dark" ? "light" : "dark");
  applyTheme();
});
