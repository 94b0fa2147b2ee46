import {h} from "../lib/dom.js";
import {errorText} from "../lib/format.js";

/** A button that loads a list's further pages.
 * @param {string | null} next @param {(before: string) => Promise<string | null>} load gives the `next` after it */
export function pager(next, load) {
    const fault = h("p", {class: "fault", role: "alert"});
    let busy = false;
    const element = h(
        "div",
        {class: "pager", hidden: !next},
        fault,
        h(
            "button",
            {
                onclick: async () => {
                    if (busy || !next) return;
                    busy = true;
                    try {
                        next = await load(next);
                        fault.textContent = "";
                    } catch (error) {
                        fault.textContent = errorText(error);
                    }
                    busy = false;
                    element.hidden = !next;
                },
            },
            "Show more",
        ),
    );
    return element;
}
