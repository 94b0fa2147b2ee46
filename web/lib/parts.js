// The small pieces that every view is made of.
import {h} from "./dom.js";
import {NONE, ago, likelihood} from "./format.js";

/** @param {string} tone pass, fail, warn, live or none @param {Child} text */
export const badge = (tone, text) => h("span", `badge ${tone}`, text);

/** @param {Pick<Run, "running" | "stopped" | "outcome" | "alert">} run */
export function stateBadge(run) {
    if (run.running) return run.alert ? badge("warn", "Alert") : badge("live", "Running");
    if (run.stopped) return badge("warn", "Stopped");
    if (run.outcome === "pass") return badge("pass", "Passed");
    if (run.outcome === "fail") return badge("fail", "Failed");
    return badge("", run.outcome === "cancelled" ? "Cancelled" : "Unknown");
}

/** A bar with its value beside it. @param {number} share @param {string} text @param {string} tone */
export function bar(share, text, tone = "") {
    const filled = h("i");
    filled.style.width = `${share * 100}%`;
    return h("span", `meter ${tone}`, h("span", "track", filled), h("span", "value", text));
}

/** The chance of something bad. @param {number | null} probability */
export function chance(probability) {
    if (probability == null) return NONE;
    return bar(probability, likelihood(probability), probability >= 0.7 ? "fail" : probability >= 0.35 ? "warn" : "");
}

/** @param {string | null} time */
export const when = time =>
    time ? h("time", {datetime: time, title: new Date(time).toLocaleString()}, ago(time)) : NONE;

/** @param {string} title @param {string} about @param {Child[]} controls */
export const heading = (title, about, ...controls) =>
    h("header", "heading", h("div", "", h("h1", "", title), h("p", "", about)), h("div", "controls", controls));

/** @param {Child} title @param {Child[]} children */
export const card = (title, ...children) => h("section", "card", title && h("h2", "", title), children);

/** @param {[label: string, value: string, detail: string][]} figures */
export const tiles = figures =>
    h(
        "dl",
        "tiles",
        figures.map(([label, value, detail]) =>
            h("div", "", h("dt", "", label), h("dd", "figure", value), h("dd", "", detail)),
        ),
    );

/** Says why there is nothing, and what to run. @param {string} title @param {Child} text @param {string} [command] */
export function empty(title, text, command) {
    const copy =
        navigator.clipboard &&
        h(
            "button",
            {
                onclick: async () => {
                    await navigator.clipboard.writeText(command ?? "");
                    copy.textContent = "Copied";
                },
            },
            "Copy",
        );
    return h(
        "div",
        "empty",
        h("h3", "", title),
        h("p", "", text),
        command && h("div", "command", h("code", "", command), copy),
    );
}

/**
 * @template Row
 * @typedef {[title: string, classes: string, cell: (row: Row) => Child]} Column
 * Classes: `main` takes the spare width, `number` aligns right, `extra` is left out on narrow screens.
 */

/** @template Row @param {Column<Row>[]} columns @param {Row} row */
export const tableRow = (columns, row) =>
    h(
        "tr",
        "",
        columns.map(([, classes, cell]) => h("td", classes, cell(row))),
    );

/** @template Row @param {string} label @param {Column<Row>[]} columns @param {Row[]} rows */
export const table = (label, columns, rows) =>
    h(
        "table",
        {"aria-label": label},
        h(
            "thead",
            "",
            h(
                "tr",
                "",
                columns.map(([title, classes]) => h("th", {class: classes, scope: "col"}, title)),
            ),
        ),
        h(
            "tbody",
            "",
            rows.map(row => tableRow(columns, row)),
        ),
    );

/** A table cell's second line. @param {Child} text @param {string} classes */
export const note = (text, classes = "") =>
    text && h("div", {class: `note ${classes}`, title: typeof text === "string" && text}, text);
