// The jobs that run now, the likeliest to fail first.
import {every, fill, h, oncePerFrame} from "../lib/dom.js";
import {count, counted, duration} from "../lib/format.js";
import {LiveTable} from "../lib/live_table.js";
import {card, chance, empty, heading, note, stateBadge} from "../lib/parts.js";
import {runHref} from "../shell/addresses.js";
import {watchCommand} from "../shell/commands.js";
import {onLive} from "../shell/live.js";
import {RunningRuns} from "../shell/running_runs.js";

/** @typedef {import("../shell/running_runs.js").LiveRun} LiveRun */

const MOST_ROWS = 100;
const REDRAW_MILLISECONDS = 500;
const RELOAD_MILLISECONDS = 60_000; // no event tells of a runner that vanished

/** @param {LiveRun} run */
const urgency = run => (run.alert ? 2 : 0) + Math.round((run.probability ?? 0) * 100) / 100;

/** @param {Visit} visit @returns {import("../lib/parts.js").Column<LiveRun>[]} */
const runningColumns = visit => [
    ["State", "extra", run => stateBadge({running: true, stopped: false, outcome: "unknown", alert: run.alert})],
    [
        "Job",
        "main",
        run => [
            h("a", {class: "lead", href: runHref(visit, run.id)}, run.job),
            run.alert && note(run.cause ?? "Alert", "code alarming"),
        ],
    ],
    ["Branch", "extra short", run => run.branch],
    ["Lines", "number extra", run => count(run.lines)],
    ["Time", "number extra", run => duration(run.duration && Math.round(run.duration))],
    ["Will fail", "", run => chance(run.probability)],
];

/** @type {View} */
export async function runningView(visit, show) {
    const list = new LiveTable("Running jobs", runningColumns(visit));
    const idle = empty("No job is running", "A watched job shows here from its first line.", watchCommand());
    const summary = h("p", "summary");
    const filter = h("input", {
        type: "search",
        placeholder: "Job or branch",
        "aria-label": "Filter by job or branch",
        oninput: draw,
    });
    const drawSoon = oncePerFrame(draw);
    let outdated = false;
    const running = new RunningRuns(visit, urgent => (urgent ? drawSoon() : (outdated = true)));

    function draw() {
        outdated = false;
        const all = [...running.runs.values()];
        const words = filter.value.trim().toLowerCase();
        const matching = words
            ? all.filter(run => `${run.job} ${run.branch ?? ""}`.toLowerCase().includes(words))
            : all;
        list.show(matching.sort((a, b) => urgency(b) - urgency(a)).slice(0, MOST_ROWS));
        idle.hidden = all.length > 0;
        summary.hidden = list.element.hidden = !all.length;
        fill(
            summary,
            h("b", "", counted(all.length, "job")),
            ` running, ${count(all.filter(run => run.alert).length)} with an alert.`,
            words && ` ${count(matching.length)} match.`,
            matching.length > MOST_ROWS && ` The first ${MOST_ROWS} are shown.`,
        );
    }

    const reload = () => running.load().then(draw, () => {}); // the live sign shows an outage
    onLive("connected", visit.signal, reload);
    await running.load();
    draw();
    show(
        heading("Running", "Jobs in progress, the likeliest to fail first.", filter),
        card(null, summary, list.element, idle),
    );
    every(REDRAW_MILLISECONDS, visit.signal, () => outdated && draw());
    every(RELOAD_MILLISECONDS, visit.signal, () => document.hidden || reload());
}
