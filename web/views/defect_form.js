// Checks a new report against those that are known, and stores it if asked.
import {fill, h} from "../lib/dom.js";
import {errorText} from "../lib/format.js";
import {matchList} from "../lib/matches.js";
import {chance, note} from "../lib/parts.js";
import {request} from "../shell/api.js";

/** @param {string} label @param {Estimate | null} estimate */
const estimateRow = (label, estimate) =>
    estimate &&
    h(
        "div",
        "",
        h("h3", "", label),
        estimate.probability == null
            ? note("The project's history is too short to tell.")
            : [chance(estimate.probability), estimate.reasons.map(reason => note(reason))],
    );

/** @param {Visit} visit @param {() => void} stored */
export function defectForm(visit, stored) {
    const result = h("div", {class: "estimates", role: "status"}),
        fault = h("p", {class: "fault", role: "alert"});
    /** @param {string} label @param {string} name */
    const field = (label, name) =>
        h("label", "", label, h("input", {name, required: name === "title", autocomplete: "off"}));
    /** @param {SubmitEvent} event */
    async function onsubmit(event) {
        event.preventDefault();
        const storing = event.submitter === store;
        const report = Object.fromEntries(
            [...new FormData(form)].filter(([name, value]) => value && (storing || name !== "id")),
        );
        try {
            if (storing && !report.id) throw new Error("Give the report's id in your tracker, to store it.");
            /** @type {Defect} */
            const defect = await request(
                "POST",
                storing ? "defects" : "defects/predict",
                {project: visit.project.name},
                report,
            );
            fill(fault);
            fill(
                result,
                storing && h("p", "", `Stored as ${defect.id}.`),
                estimateRow("Duplicate", defect.duplicate),
                estimateRow("Invalid", defect.invalid),
                h(
                    "div",
                    "",
                    h("h3", "", "Similar reports"),
                    defect.similar.length ? matchList(defect.similar) : note("None."),
                ),
            );
            if (storing) stored();
        } catch (error) {
            fill(fault, errorText(error));
        }
    }
    const store = visit.project.can_write && h("button", {title: "Replaces a report with the same id"}, "Store");
    const form = h(
        "form",
        {class: "card padded", onsubmit},
        h("h2", "", "New report"),
        field("Title", "title"),
        h("label", "", "Description", h("textarea", {name: "description", rows: 4})),
        h("div", "pair", field("Component", "component"), store && field("Id, to store it", "id")),
        fault,
        h("div", "controls", h("button", "primary", "Check"), store),
        result,
    );
    return form;
}
