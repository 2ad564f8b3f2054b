export const THEMES = ["System", "Light", "Dark"] as const;

/** The layout restores the choice before the first paint. */
export function setTheme(theme: (typeof THEMES)[number]): void {
  document.documentElement.dataset.theme = theme.toLowerCase();
  localStorage.setItem("theme", theme.toLowerCase());
}
