// Light or dark: the system's choice, until the reader makes another.
import { h } from "./dom.js";

const root = document.documentElement.style;
const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

root.colorScheme = localStorage.getItem("theme") ?? "";

function toggle() {
  const theme = (root.colorScheme || system()) === "dark" ? "light" : "dark";
  root.colorScheme = theme === system() ? "" : theme;
  if (root.colorScheme) localStorage.setItem("theme", theme);
  else localStorage.removeItem("theme");
}

export function themeButton() {
  const label = "Switch between light and dark";
  return h("button.square.theme", { "aria-label": label, title: label, "data-key": "theme", onclick: toggle });
}
