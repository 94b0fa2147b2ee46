// A log of any length: only the lines in sight exist as elements.
import {h, onResize, oncePerFrame} from "../lib/dom.js";
import {clamp, errorText} from "../lib/format.js";
import {LogCache} from "./log_cache.js";
import {Scroller} from "./scroller.js";

const ROW_HEIGHT = 20; // as in run.css
const SPARE_ROWS = 30;

/** Lowers ASCII letters only, as the server's search does. @param {string} text */
export const foldCase = text => text.replace(/[A-Z]+/g, letters => letters.toLowerCase());

/** @param {string} text @param {string} sought folded @returns {Child[]} */
function highlighted(text, sought) {
    if (!sought) return [text];
    let end = 0;
    return foldCase(text)
        .split(sought)
        .map((before, index) => {
            const match = index ? text.slice(end, (end += sought.length)) : "";
            return [match && h("mark", "", match), text.slice(end, (end += before.length))];
        });
}

export class LogView {
    total = 0;
    selected = 0;
    #sought = "";
    /** @type {Map<number, HTMLElement>} */
    #rows = new Map();
    /** @type {(line: number) => {kind: string, label: string}} */
    #describe = () => ({kind: "", label: ""});
    #widest = 0;

    /** @param {RunHost} host @param {{picked(line: number): void, scrolled(): void, drawn(): void}} listener */
    constructor(host, listener) {
        this.host = host;
        this.listener = listener;
        this.sheet = h("div", "sheet");
        this.element = h("div", {class: "log", tabindex: 0, role: "region", "aria-label": "Log"}, this.sheet);
        this.fault = h("p", {class: "fault", role: "alert"});
        this.draw = oncePerFrame(() => host.signal.aborted || this.#draw());
        this.cache = new LogCache(host.log, this.draw);
        this.scroller = new Scroller(this.element, this.sheet, () => {
            listener.scrolled();
            this.#draw();
        });
        onResize(this.element, host.signal, this.draw);
    }

    get firstInSight() {
        return Math.floor(this.scroller.top / ROW_HEIGHT) + 1;
    }
    get lastInSight() {
        return Math.min(this.total, Math.ceil((this.scroller.top + this.element.clientHeight) / ROW_HEIGHT));
    }
    get atEnd() {
        return this.scroller.top >= this.scroller.range - ROW_HEIGHT;
    }

    /** @param {number} total */
    setTotal(total) {
        this.total = total;
        this.scroller.resize(total * ROW_HEIGHT);
        this.element.style.setProperty("--digits", String(Math.max(3, String(total).length)));
        this.draw();
    }

    /** @param {(line: number) => {kind: string, label: string}} describe gives a line's class and its tag */
    setMarks(describe) {
        this.#describe = describe;
        this.#redraw();
    }

    /** @param {string} text */
    highlight(text) {
        this.#sought = foldCase(text);
        this.#redraw();
    }

    /** Selects a line, and brings it into sight. @param {number} line */
    select(line) {
        this.#rows.get(this.selected)?.classList.remove("selected");
        this.selected = clamp(line, 1, this.total);
        this.#rows.get(this.selected)?.classList.add("selected");
        const near = this.selected >= this.firstInSight - 1 && this.selected <= this.lastInSight + 1;
        const top = (this.selected - 1) * ROW_HEIGHT,
            room = this.element.clientHeight - ROW_HEIGHT;
        this.scroller.moveTo(near ? clamp(this.scroller.top, top - room, top) : top - Math.round(room * 0.4));
    }

    showEnd() {
        this.scroller.moveTo(Infinity);
    }

    #redraw() {
        for (const row of this.#rows.values()) row.dataset.stale = "";
        this.draw();
    }

    /** @param {number} line */
    #makeRow(line) {
        const text = this.cache.get(line),
            {kind, label} = this.#describe(line);
        const pick = (/** @type {MouseEvent} */ event) => {
            if (event.ctrlKey || event.metaKey || event.shiftKey) return;
            event.preventDefault();
            this.listener.picked(line);
        };
        this.#widest = Math.max(this.#widest, text?.length ?? 0);
        return h(
            "div",
            {
                class: `line ${kind}${line === this.selected ? " selected" : ""}`,
                "data-line": line,
                "data-unread": text === undefined,
            },
            h("a", {href: this.host.lineHref(line), tabindex: -1, onclick: pick}, line),
            h(
                "span",
                text === null ? "text absent" : "text",
                text === null ? "(not stored)" : highlighted(text ?? "", this.#sought),
            ),
            label && h("span", "tag", label),
        );
    }

    /** Rows that stay are left in place and in order, so that selected text survives scrolling. */
    #draw() {
        const first = Math.max(1, this.firstInSight - SPARE_ROWS);
        const last = Math.min(this.total, this.lastInSight + SPARE_ROWS),
            shift = this.scroller.shift;
        this.cache.want(first, last);
        for (const [line, row] of this.#rows) {
            const outdated = "stale" in row.dataset || ("unread" in row.dataset && this.cache.get(line) !== undefined);
            if (line >= first && line <= last && !outdated) continue;
            row.remove();
            this.#rows.delete(line);
        }
        let next = null;
        for (let line = last; line >= first; line--) {
            /** @type {HTMLElement} */
            const row = this.#rows.get(line) ?? this.sheet.insertBefore(this.#makeRow(line), next);
            row.style.top = `${(line - 1) * ROW_HEIGHT - shift}px`;
            this.#rows.set(line, (next = row));
        }
        this.sheet.style.setProperty("--widest", String(this.#widest));
        const fault = this.cache.error ? `${errorText(this.cache.error)} Trying again…` : "";
        if (this.fault.textContent !== fault) this.fault.textContent = fault;
        this.listener.drawn();
    }
}
