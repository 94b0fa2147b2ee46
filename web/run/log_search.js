// The search box of a log. It gathers matches in the background, and steps through them.
import {h} from "../lib/dom.js";
import {count, errorText} from "../lib/format.js";

const MATCHES_AHEAD = 1000;
const TYPING_MILLISECONDS = 200;

export class LogSearch {
    /** @type {{text: string, lines: number[], next: number | null, at: number, busy: boolean}} */
    #hunt = {text: "", lines: [], next: null, at: -1, busy: false};
    #timer = 0;
    #status = h("span", {class: "matches", role: "status"});

    /** @param {RunHost} host @param {{sought(text: string): void, found(line: number): void}} listener */
    constructor(host, listener) {
        this.host = host;
        this.listener = listener;
        this.input = h("input", {
            type: "search",
            placeholder: "Search, or :line",
            "aria-label": "Search the log",
            maxlength: 250,
            oninput: () => this.#typed(),
            onkeydown: event => this.#pressed(event),
        });
        this.element = h(
            "div",
            {class: "search", role: "search"},
            this.input,
            this.#status,
            h("button", {class: "icon", "aria-label": "Previous match", onclick: () => this.step(-1)}, "↑"),
            h("button", {class: "icon", "aria-label": "Next match", onclick: () => this.step(1)}, "↓"),
        );
    }

    /** @param {number} direction */
    step(direction) {
        const hunt = this.#hunt,
            wanted = hunt.at + direction;
        const beyond = wanted < 0 || wanted >= hunt.lines.length;
        if (!hunt.lines.length || (beyond && hunt.next != null)) return;
        hunt.at = (wanted + hunt.lines.length) % hunt.lines.length;
        this.listener.found(hunt.lines[hunt.at]);
        this.#report();
        this.#gather();
    }

    get #lineTyped() {
        return Number(/^:(\d[\d,]*)$/.exec(this.input.value)?.[1].replaceAll(",", ""));
    }

    #typed() {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#start(), TYPING_MILLISECONDS);
    }

    /** @param {KeyboardEvent} event */
    #pressed(event) {
        if (event.key === "Escape") this.input.blur();
        if (event.key !== "Enter") return;
        clearTimeout(this.#timer);
        if (this.input.value === this.#hunt.text && this.#hunt.lines.length) this.step(event.shiftKey ? -1 : 1);
        else this.#start();
    }

    #start() {
        const line = this.#lineTyped,
            text = line ? "" : this.input.value;
        this.#hunt = {text, lines: [], next: text ? 1 : null, at: -1, busy: false};
        this.listener.sought(text);
        if (line) this.listener.found(line);
        this.#report();
        this.#gather();
    }

    async #gather() {
        const hunt = this.#hunt;
        if (hunt.busy) return;
        hunt.busy = true;
        try {
            while (hunt.next != null && hunt.lines.length - hunt.at < MATCHES_AHEAD) {
                const found = await this.host.log.search(hunt.text, hunt.next);
                if (hunt !== this.#hunt || this.host.signal.aborted) return;
                hunt.lines.push(...found.lines);
                hunt.next = found.next;
                if (hunt.at < 0) this.step(1);
                this.#report();
            }
        } catch (error) {
            if (hunt === this.#hunt) this.#status.textContent = errorText(error);
        }
        hunt.busy = false;
    }

    #report() {
        const {text, lines, next, at} = this.#hunt,
            more = next != null;
        this.#status.textContent = lines.length
            ? `${count(at + 1)} of ${count(lines.length)}${more ? "+" : ""}`
            : more
              ? "Searching…"
              : text && "No match";
    }
}
