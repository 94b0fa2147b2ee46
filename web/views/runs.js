// Stored runs, newest first.
import {fill, h} from "../lib/dom.js";
import {count, duration} from "../lib/format.js";
import {card, empty, heading, note, stateBadge, table, tableRow, when} from "../lib/parts.js";
import {href, runHref} from "../shell/addresses.js";
import {read} from "../shell/api.js";
import {watchCommand} from "../shell/commands.js";
import {choiceFilter, textFilter} from "../shell/filters.js";
import {onLive} from "../shell/live.js";
import {pager} from "../shell/pager.js";

/** @param {Visit} visit @returns {import("../lib/parts.js").Column<Run>[]} */
const runColumns = visit => [
    ["Outcome", "", stateBadge],
    ["Job", "main", run => [h("a", {class: "lead", href: runHref(visit, run.id)}, run.job), note(run.cause, "code")]],
    ["Branch", "extra short", run => run.branch],
    ["Commit", "extra", run => h("code", "", run.commit?.slice(0, 7))],
    ["Alert at", "number extra", run => run.alert && `line ${count(run.alert.line)}`],
    ["Took", "number extra", run => duration(run.duration)],
    ["Started", "number", run => when(run.started_at)],
];

/** @type {View} */
export async function runsView(visit, show) {
    const [job, branch, outcome] = ["job", "branch", "outcome"].map(name => visit.query.get(name));
    const columns = runColumns(visit),
        results = h("div");
    /** @type {HTMLElement} */
    const newer = h(
        "button",
        {hidden: true, onclick: () => load().catch(() => (newer.hidden = false))},
        "Show newer runs",
    );
    /** @param {string | null} before @returns {Promise<RunList>} */
    const page = before => read(visit, "runs", {job, branch, outcome, before});

    async function load() {
        newer.hidden = true;
        const {runs, next} = await page(null),
            list = table("Runs", columns, runs);
        const more = pager(next, async before => {
            const older = await page(before);
            list.tBodies[0].append(...older.runs.map(run => tableRow(columns, run)));
            return older.next;
        });
        fill(
            results,
            runs.length
                ? [list, more]
                : job || branch || outcome
                  ? empty("No run matches", [
                        "Names must match whole. ",
                        h("a", {href: href(["runs", visit.project.name])}, "Show all runs."),
                    ])
                  : empty("No runs yet", "Put this before a job's command.", watchCommand()),
        );
        return runs;
    }

    const runs = await load();
    show(
        heading(
            "Runs",
            "Every stored run, newest first.",
            newer,
            textFilter(
                visit,
                "job",
                "Job",
                runs.map(run => run.job),
            ),
            textFilter(
                visit,
                "branch",
                "Branch",
                runs.flatMap(run => run.branch ?? []),
            ),
            choiceFilter(visit, "outcome", "Outcome", [
                ["", "Any outcome"],
                ["fail", "Failed"],
                ["pass", "Passed"],
                ["running", "Running"],
                ["cancelled", "Cancelled"],
                ["unknown", "Unknown"],
            ]),
        ),
        card(null, results),
    );
    for (const name of /** @type {const} */ (["started", "ended"]))
        onLive(name, visit.signal, event => (!job || event.job === job) && (newer.hidden = false));
}
