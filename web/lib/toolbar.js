// The brand, and the buttons for the colour theme and the shortcuts.
import {h, svg} from "./dom.js";
import {listenToKeys, shortcut, showShortcuts} from "./keys.js";

const THEME_KEY = "portent-theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** A browser may refuse storage, as it does in a sandboxed frame. */
function storage() {
    try {
        return localStorage;
    } catch {
        return null;
    }
}

/** @param {string | null | undefined} chosen */
function applyTheme(chosen = storage()?.getItem(THEME_KEY)) {
    document.documentElement.dataset.theme = chosen ?? (systemDark.matches ? "dark" : "light");
}

function switchTheme() {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    if ((theme === "dark") === systemDark.matches) storage()?.removeItem(THEME_KEY);
    else storage()?.setItem(THEME_KEY, theme);
    applyTheme(theme);
}

export const brand = () =>
    h(
        "span",
        "brand",
        svg(
            "svg",
            {viewBox: "0 0 32 32", "aria-hidden": "true"},
            svg("rect", {width: 32, height: 32, rx: 8}),
            svg("path", {d: "M6 22h7c4 0 3-12 8-12h1"}),
            svg("circle", {cx: 24, cy: 10, r: 3.5}),
        ),
        h("b", "", "Portent"),
    );

/** Call it once for a document. */
export function startToolbar() {
    applyTheme();
    systemDark.addEventListener("change", () => applyTheme());
    listenToKeys();
    shortcut("t", "Switch between light and dark", null, switchTheme);
    /** @param {string} label @param {() => void} onclick @param {Child} icon */
    const button = (label, onclick, icon) =>
        h("button", {class: "icon", "aria-label": label, title: label, onclick}, icon);
    return [
        button(
            "Switch between light and dark",
            switchTheme,
            svg(
                "svg",
                {viewBox: "0 0 16 16", "aria-hidden": "true"},
                svg("circle", {cx: 8, cy: 8, r: 6.5, fill: "none"}),
                svg("path", {d: "M8 1.5a6.5 6.5 0 0 1 0 13z"}),
            ),
        ),
        button("Keyboard shortcuts", showShortcuts, "?"),
    ];
}
