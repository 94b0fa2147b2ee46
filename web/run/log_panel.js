// The log with its tools: search, following a live run, and what can be done with the selected line.
import {fill, h} from "../lib/dom.js";
import {count, counted} from "../lib/format.js";
import {shortcut} from "../lib/keys.js";
import {LogSearch} from "./log_search.js";
import {LogView} from "./log_view.js";

/** How a line is marked in the log. @param {RunPage} page @param {number} line */
function describeLine(page, line) {
    const mark = page.marks?.find(marked => marked.line === line)?.mark;
    const rank = page.causes.findIndex(cause => cause.line === line) + 1;
    const step = page.steps.length > 1 && page.steps.find(({first_line}) => first_line === line);
    if (mark === "right") return {kind: "key", label: "confirmed cause"};
    if (mark === "wrong") return {kind: "", label: "not the cause"};
    if (rank) return {kind: rank === 1 ? "key" : "key lesser", label: `cause ${rank}`};
    if (page.causes.some(cause => cause.first_line <= line && line <= cause.last_line))
        return {kind: "near", label: ""};
    if (page.run.alert?.line === line || page.warning_lines.some(warning => warning.line === line))
        return {kind: "warning", label: "alert"};
    return step ? {kind: "step", label: step.name ?? "step"} : {kind: "", label: ""};
}

export class LogPanel {
    #following = false;
    #size = h("span", "muted");
    #selection = h("span", "selection");
    #spoken = h("span", {class: "unseen", role: "status"});

    /** @param {RunHost} host
     * @param {{moved(first: number, last: number): void, confirm?: (line: number) => void}} listener */
    constructor(host, listener) {
        this.host = host;
        this.listener = listener;
        /** @type {LogView} */
        this.view = new LogView(host, {
            picked: line => this.select(line),
            scrolled: () => this.#setFollowing(this.view.atEnd),
            drawn: () => listener.moved(this.view.firstInSight, this.view.lastInSight),
        });
        this.search = new LogSearch(host, {
            sought: text => this.view.highlight(text),
            found: line => this.select(line),
        });
        this.follow = h(
            "button",
            {"aria-pressed": "false", hidden: true, onclick: () => this.#toggleFollow()},
            "Follow",
        );
        this.element = h(
            "section",
            {class: "card log-panel", "aria-label": "Log and its tools"},
            h("header", "", this.search.element, this.follow),
            this.view.fault,
            this.view.element,
            h(
                "footer",
                "",
                this.#size,
                this.#selection,
                this.#spoken,
                host.download && h("a", {href: host.download, download: "run.log"}, "Download"),
            ),
        );
        const step = (/** @type {number} */ by) => this.select((this.view.selected || this.view.firstInSight) + by);
        shortcut("f", "Go to the end, and follow", host.signal, () => this.view.showEnd());
        shortcut("k", "Previous line", host.signal, () => step(-1));
        shortcut("j", "Next line", host.signal, () => step(1));
        shortcut("N", "Previous match", host.signal, () => this.search.step(-1));
        shortcut("n", "Next match", host.signal, () => this.search.step(1));
        shortcut("/", "Search the log", host.signal, () => this.search.input.select());
    }

    /** @param {RunPage} page */
    show(page) {
        this.follow.hidden = !page.run.running;
        this.view.setMarks(line => describeLine(page, line));
    }

    /** @param {number} lines */
    grow(lines) {
        this.#size.textContent = lines ? counted(lines, "line") : "No output";
        this.view.setTotal(lines);
        if (this.#following) this.view.showEnd();
    }

    /** Selects a line, and puts its link in the address bar. @param {number} wanted */
    select(wanted) {
        if (!this.view.total) return;
        this.view.select(wanted);
        this.#setFollowing(false);
        const line = this.view.selected,
            {confirm} = this.listener;
        history.replaceState(null, "", this.host.lineHref(line));
        const copy =
            navigator.clipboard &&
            h(
                "button",
                {
                    onclick: async () => {
                        await navigator.clipboard.writeText(location.href);
                        copy.textContent = "Copied";
                    },
                },
                "Copy link",
            );
        fill(
            this.#selection,
            h("b", "", `Line ${count(line)}`),
            copy,
            confirm && h("button", {onclick: () => confirm(line)}, "This is the cause"),
        );
        this.#spoken.textContent = `${line}: ${this.view.cache.get(line) ?? ""}`;
    }

    /** @param {boolean} following */
    #setFollowing(following) {
        this.#following = following;
        this.follow.setAttribute("aria-pressed", String(following));
    }

    #toggleFollow() {
        if (this.#following) this.#setFollowing(false);
        else this.view.showEnd();
    }
}
