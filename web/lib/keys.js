// Keyboard shortcuts, and the overlay that lists those in force.
import {h} from "./dom.js";

/** @type {Set<{keys: string, does: string, action: () => void}>} */
const shortcuts = new Set();
let leader = "";

/** @param {string} keys one key, or "g" and a key @param {string} does @param {AbortSignal | null} until
 * @param {() => void} action */
export function shortcut(keys, does, until, action) {
    const entry = {keys, does, action};
    shortcuts.add(entry);
    until?.addEventListener("abort", () => shortcuts.delete(entry));
}

/** A later shortcut hides an earlier one with its keys. */
const inForce = () => new Map([...shortcuts].map(entry => [entry.keys, entry]));

export function showShortcuts() {
    /** @type {HTMLDialogElement} */
    const dialog = h(
        "dialog",
        {"aria-label": "Keyboard shortcuts", onclose: () => dialog.remove()},
        h("header", "", h("h2", "", "Keyboard shortcuts"), h("button", {onclick: () => dialog.close()}, "Close")),
        h(
            "dl",
            "",
            [...inForce().values()].reverse().map(({keys, does}) =>
                h(
                    "div",
                    "",
                    h("dt", "", does),
                    h(
                        "dd",
                        "",
                        keys.split(" ").map(key => h("kbd", "", key)),
                    ),
                ),
            ),
        ),
    );
    document.body.append(dialog);
    dialog.showModal();
}

export function listenToKeys() {
    shortcut("?", "Show these shortcuts", null, showShortcuts);
    addEventListener("keydown", event => {
        const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
        if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
        if (event.key === "Shift") return;
        const keys = leader + event.key;
        leader = keys === "g" ? "g " : "";
        const found = inForce().get(keys);
        if (!found) return;
        event.preventDefault();
        found.action();
    });
}
