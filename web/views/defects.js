// Defect reports, with how likely each is a duplicate, invalid, or badly fixed.
import {fill, h, outsideLink} from "../lib/dom.js";
import {errorText} from "../lib/format.js";
import {matchList} from "../lib/matches.js";
import {card, chance, empty, heading, note, table, tableRow, when} from "../lib/parts.js";
import {read} from "../shell/api.js";
import {serverCommand} from "../shell/commands.js";
import {choiceFilter, textFilter} from "../shell/filters.js";
import {pager} from "../shell/pager.js";
import {defectForm} from "./defect_form.js";

/** @typedef {import("../lib/parts.js").Column<Defect>} DefectColumn */

/** @param {string} title @param {"duplicate" | "invalid" | "bad_fix"} name @returns {DefectColumn} */
const estimateColumn = (title, name) => [
    title,
    "",
    ({[name]: estimate}) => h("span", {title: estimate?.reasons.join("\n")}, chance(estimate?.probability ?? null)),
];

/** @type {DefectColumn} */
const REPORT_COLUMN = [
    "Report",
    "main",
    defect => [
        outsideLink(defect.url, [h("b", "", defect.id), " ", defect.title]),
        note([when(defect.created), [defect.component, defect.severity].map(fact => fact && ` · ${fact}`)]),
        defect.similar.length > 0 &&
            h(
                "details",
                "note",
                h("summary", "", `Like ${defect.similar.map(({id}) => id).join(", ")}`),
                matchList(defect.similar),
            ),
    ],
];

/** @param {Visit} visit @returns {Promise<Child>} */
async function reportList(visit) {
    const q = visit.query.get("q"),
        state = visit.query.get("state");
    if (q) {
        const {matches} = await read(visit, "defects/search", {q, limit: 20});
        return matches.length
            ? h("div", "padded", matchList(matches))
            : empty("No report is like that", "Try other words, or an id.");
    }
    const columns = [
        REPORT_COLUMN,
        ...(state === "fixed"
            ? [estimateColumn("Bad fix", "bad_fix")]
            : [estimateColumn("Duplicate", "duplicate"), estimateColumn("Invalid", "invalid")]),
    ];
    /** @param {string | null} before @returns {Promise<{reports: Defect[], next: string | null}>} */
    const page = before => read(visit, "defects", {state, before});
    const {reports, next} = await page(null),
        list = table("Defect reports", columns, reports);
    if (!reports.length)
        return empty(
            `No ${state ?? "open"} reports`,
            "Import your tracker's export.",
            serverCommand("defects import", "export.csv"),
        );
    const unsure = reports.some(defect =>
        [defect.duplicate, defect.invalid, defect.bad_fix].some(estimate => estimate?.probability === null),
    );
    return [
        list,
        unsure && h("p", "padded note", "A dash means that the project's history is too short to tell."),
        pager(next, async before => {
            const older = await page(before);
            list.tBodies[0].append(...older.reports.map(defect => tableRow(columns, defect)));
            return older.next;
        }),
    ];
}

/** @type {View} */
export async function defectsView(visit, show) {
    const list = card(null, await reportList(visit));
    const reload = () =>
        reportList(visit)
            .catch(error => h("p", "fault", errorText(error)))
            .then(content => fill(list, content));
    show(
        heading(
            "Defects",
            "Reports, newest first, with what the project's history says of each.",
            textFilter(visit, "q", "Words or an id"),
            choiceFilter(visit, "state", "State", [
                ["", "Open"],
                ["fixed", "Fixed"],
            ]),
        ),
        h("div", "split", list, defectForm(visit, reload)),
    );
}
