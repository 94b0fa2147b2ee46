// Shows each alert at once, whichever view is open.
import {h} from "../lib/dom.js";
import {likelihood} from "../lib/format.js";
import {note} from "../lib/parts.js";

const MOST_TOASTS = 3;
const TOAST_MILLISECONDS = 12_000;

export const toasts = h("div", {class: "toasts", role: "log", "aria-label": "Alerts"});

/** @param {LiveEvents["alert"]} alert @param {string} link */
export function showToast(alert, link) {
    /** @type {HTMLElement} */
    const toast = h(
        "div",
        {class: "toast", onclick: () => toast.remove()},
        h(
            "a",
            {href: link},
            h("b", "", alert.job),
            ` is likely to fail (${likelihood(alert.probability)})`,
            note(alert.text, "code"),
        ),
        h("button", {class: "icon", "aria-label": "Dismiss"}, "×"),
    );
    toasts.append(toast);
    if (toasts.children.length > MOST_TOASTS) toasts.firstElementChild?.remove();
    setTimeout(() => toast.remove(), TOAST_MILLISECONDS);
}
