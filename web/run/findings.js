// What is known of a run, in cards beside its log.
import {h} from "../lib/dom.js";
import {count, counted, duration, likelihood} from "../lib/format.js";
import {matchList} from "../lib/matches.js";
import {badge, chance, note, stateBadge, when} from "../lib/parts.js";

/** @typedef {{host: RunHost, select(line: number): void, mark?: (line: number, mark: Mark | null) => void}} Actions */

/** @param {string} title @param {Child[]} children */
const finding = (title, ...children) => h("section", "card padded", h("h2", "", title), children);

/** @param {Actions} actions @param {number} line @param {Child} text */
function lineLink(actions, line, text = `Line ${count(line)}`) {
    return h(
        "a",
        {
            href: actions.host.lineHref(line),
            onclick: event => {
                if (event.ctrlKey || event.metaKey || event.shiftKey) return;
                event.preventDefault();
                actions.select(line);
            },
        },
        text,
    );
}

/** @param {RunPage} page @param {Actions} actions @param {number} line */
function markButtons(page, {mark}, line) {
    const standing = page.marks?.find(marked => marked.line === line)?.mark;
    if (!mark) return standing && badge(standing === "right" ? "pass" : "", `Marked ${standing}`);
    /** @param {Mark} value @param {string} label */
    const button = (value, label) =>
        h(
            "button",
            {
                id: `mark-${line}-${value}`,
                class: value,
                "aria-pressed": String(standing === value),
                onclick: () => mark(line, standing === value ? null : value),
            },
            label,
        );
    return h(
        "div",
        {class: "segments", role: "group", "aria-label": `Is line ${line} the cause?`},
        button("right", "Right"),
        button("wrong", "Wrong"),
    );
}

/** @param {RunPage} page @param {Actions} actions */
function causeList(page, actions) {
    const named = (page.marks ?? []).filter(({line}) => !page.causes.some(cause => cause.line === line));
    if (!named.length && !page.causes.length) return null;
    /** @param {Mark} wanted @param {string} label */
    const marked = (wanted, label) =>
        named
            .filter(({mark}) => mark === wanted)
            .map(({line, text}) =>
                h(
                    "li",
                    "",
                    h(
                        "header",
                        "",
                        h("span", "", lineLink(actions, line), h("span", "muted", label)),
                        markButtons(page, actions, line),
                    ),
                    h("pre", "", text),
                ),
            );
    return finding(
        "Causes",
        h(
            "ol",
            "plain causes",
            marked("right", " named by a developer"),
            page.causes.map(cause =>
                h(
                    "li",
                    "",
                    h(
                        "header",
                        "",
                        h(
                            "span",
                            "",
                            lineLink(actions, cause.line),
                            cause.confidence != null &&
                                h("span", "muted", ` ${likelihood(cause.confidence)} confidence`),
                        ),
                        markButtons(page, actions, cause.line),
                    ),
                    h("pre", "", cause.text),
                    cause.source_file &&
                        note([cause.source_file, cause.source_line ? `:${cause.source_line}` : ""], "code"),
                    note(cause.reasons.join(" · ")),
                ),
            ),
            marked("wrong", " ruled out by a developer"),
        ),
    );
}

/** @param {RunPage} page @param {RunHost} host */
function precedents(page, {runHref}) {
    if (!page.earlier_failures && !page.passing_rerun) return null;
    /** @param {string} id @param {string} text */
    const link = (id, text) => (runHref ? h("a", {href: runHref(id)}, text) : text);
    return finding(
        "Seen before",
        page.passing_rerun && h("p", "", link(page.passing_rerun, "A rerun of the same commit passed"), "."),
        page.earlier_failures > 0 && h("p", "", `${counted(page.earlier_failures, "earlier run")} failed this way.`),
        h(
            "ul",
            "plain",
            page.earlier_runs.map(run =>
                h(
                    "li",
                    "",
                    link(run.run, run.job),
                    " ",
                    h("span", "muted", when(run.started)),
                    " ",
                    run.rerun_passed && badge("pass", "Rerun passed"),
                ),
            ),
        ),
    );
}

/** @param {RunPage} page @param {Actions} actions @returns {Child} */
export function findings(page, actions) {
    const {risk} = page;
    return [
        causeList(page, actions),
        page.warning_lines.length > 0 &&
            finding(
                "Behind the alert",
                h(
                    "ul",
                    "plain causes",
                    page.warning_lines.map(({line, text}) =>
                        h("li", "", lineLink(actions, line), text && h("pre", "", text)),
                    ),
                ),
            ),
        page.failed_tests.length > 0 &&
            finding(
                "Failed tests",
                h(
                    "ul",
                    "plain",
                    page.failed_tests.map(test =>
                        h(
                            "li",
                            "",
                            h("code", "", test.name),
                            " ",
                            test.known_flaky && badge("warn", "Flaky"),
                            " ",
                            test.fails_on_main && badge("", "Fails on the default branch"),
                            note(test.message),
                        ),
                    ),
                ),
            ),
        precedents(page, actions.host),
        page.known_defects.length > 0 && finding("Known defects", matchList(page.known_defects)),
        risk &&
            finding(
                "Risk of the change",
                chance(risk.probability),
                risk.reasons.map(reason => note(reason)),
            ),
        page.steps.length > 0 &&
            finding(
                "Steps",
                h(
                    "ol",
                    "plain steps",
                    page.steps.map((step, index) =>
                        h(
                            "li",
                            "",
                            lineLink(actions, step.first_line, step.name ?? step.command ?? `Step ${index + 1}`),
                            h("span", "muted", duration(step.duration)),
                            stateBadge({
                                outcome: step.outcome,
                                running: page.run.running && step.outcome === "unknown",
                                stopped: false,
                                alert: null,
                            }),
                        ),
                    ),
                ),
            ),
    ];
}
