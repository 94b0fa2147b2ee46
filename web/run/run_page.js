// A run's page, for the dashboard and for the single file.
import {fill, h, outsideLink} from "../lib/dom.js";
import {count, duration, errorText} from "../lib/format.js";
import {shortcut} from "../lib/keys.js";
import {stateBadge, when} from "../lib/parts.js";
import {CurveChart} from "./curve.js";
import {findings} from "./findings.js";
import {LogPanel} from "./log_panel.js";

/** @param {Run} run */
function runFacts(run) {
    const lead = run.running ? 0 : (run.duration ?? 0) - (run.alert?.seconds ?? Infinity);
    /** @type {[string, Child][]} */
    const facts = [
        ["Branch", run.branch],
        ["Commit", run.commit && h("code", {title: run.commit}, run.commit.slice(0, 10))],
        ["Pull request", run.pull_request],
        ["Run", (run.run || run.url) && outsideLink(run.url, run.run ?? "in CI")],
        ["Attempt", run.attempt > 1 && run.attempt],
        ["Started", run.started_at && when(run.started_at)],
        [run.running ? "Running for" : "Took", run.duration != null && duration(run.duration)],
        ["Alert", run.alert && [`line ${count(run.alert.line)}`, lead > 0 && `, ${duration(lead)} before the end`]],
    ];
    return facts.map(([name, value]) => value && h("div", "", h("dt", "", name), h("dd", "", value)));
}

export class RunPageView {
    #verdict = h("div", {class: "verdict", role: "status"});
    #facts = h("dl", "facts");
    #findings = h("div", "findings");
    #fault = h("p", {class: "fault", role: "alert"});
    #shown = "";

    /** @param {RunPage} page @param {RunHost} host */
    constructor(page, host) {
        this.page = page;
        this.host = host;
        this.chart = new CurveChart(host.signal, line => this.#reveal(line));
        this.log = new LogPanel(host, {
            moved: (first, last) => this.chart.showWindow(first, last),
            confirm: host.mark && (line => this.#mark(line, "right")),
        });
        this.element = h(
            "div",
            "run",
            h("header", "", this.#verdict, this.#facts),
            h("div", "beside", this.chart.element, this.#fault, this.#findings),
            this.log.element,
        );
        shortcut("x", "Switch the curve between lines and time", host.signal, () => this.chart.switchAxis());
        shortcut("c", "Next cause", host.signal, () => {
            const lines = this.#notableLines;
            if (lines.length) this.#reveal(lines[(lines.indexOf(this.log.view.selected) + 1) % lines.length]);
        });
    }

    get #notableLines() {
        return [...this.page.causes, ...this.page.warning_lines].map(({line}) => line);
    }

    /** Call it once the element is in the document. @param {number} line to go to, or 0 for the most telling */
    open(line) {
        this.show(this.page);
        if (line) this.#reveal(line);
        else if (this.page.run.running || !this.#notableLines.length) this.log.view.showEnd();
        else this.log.view.select(this.#notableLines[0]);
    }

    /** @param {RunPage} page */
    show(page) {
        this.page = page;
        this.chart.show(page);
        this.log.grow(page.run.lines);
        fill(this.#facts, runFacts(page.run));
        document.title = `${page.run.job} ${page.verdict.headline} · Portent`;
        const shown = JSON.stringify({
            ...page,
            run: [page.run.alert, page.run.running],
            curve: null,
            steps: page.steps.map(step => step.outcome),
        });
        if (shown === this.#shown) return; // keeps selected text, and spares a screen reader the repeat
        this.#shown = shown;
        this.log.show(page);
        const known = page.run.running || page.run.outcome !== "unknown";
        fill(
            this.#verdict,
            h(
                "h1",
                "",
                known && stateBadge(page.run),
                h("span", "", page.run.job, " ", h("span", "headline", page.verdict.headline)),
            ),
            page.verdict.reason && h("p", "", page.verdict.reason),
        );
        const focused = document.activeElement?.id;
        fill(
            this.#findings,
            findings(page, {
                host: this.host,
                select: line => this.#reveal(line),
                mark: this.host.mark && ((line, mark) => this.#mark(line, mark)),
            }),
        );
        if (focused) document.getElementById(focused)?.focus();
    }

    /** @param {Progress} progress */
    advance({lines, seconds, probability}) {
        const {run, curve} = this.page;
        if (!run.running || lines < run.lines || seconds < (curve.seconds.at(-1) ?? 0)) return;
        Object.assign(run, {lines, duration: seconds, probability});
        curve.line.push(lines);
        curve.seconds.push(seconds);
        curve.probability.push(probability);
        this.chart.show(this.page);
        this.log.grow(lines);
        fill(this.#facts, runFacts(run));
    }

    /** @param {number} line */
    #reveal(line) {
        this.log.select(line);
        this.log.element.scrollIntoView({block: "nearest"});
    }

    /** @param {number} line @param {Mark | null} mark */
    async #mark(line, mark) {
        try {
            const marks = await this.host.mark?.(line, mark);
            this.#fault.textContent = "";
            this.show({...this.page, marks});
        } catch (error) {
            this.#fault.textContent = `The mark was not saved. ${errorText(error)}`;
        }
    }
}
