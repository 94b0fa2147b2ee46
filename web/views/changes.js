// Risky changes, and the places that need the most fixes.
import {h} from "../lib/dom.js";
import {count, counted, percent} from "../lib/format.js";
import {bar, card, chance, empty, heading, note, table, when} from "../lib/parts.js";
import {read} from "../shell/api.js";
import {serverCommand} from "../shell/commands.js";
import {periodFilter} from "../shell/filters.js";

/** @param {RiskyChange[]} changes */
const changeTable = changes =>
    table(
        "Risky changes",
        [
            ["Commit", "extra", change => h("code", {title: change.commit}, change.commit.slice(0, 7))],
            [
                "Change",
                "main",
                change =>
                    h(
                        "details",
                        "",
                        h("summary", "", change.subject ?? change.commit),
                        h(
                            "ul",
                            "",
                            change.percentile != null &&
                                h("li", "", `Riskier than ${count(change.percentile)}% of recent commits`),
                            change.reasons.map(reason => h("li", "", reason)),
                            change.riskiest_files.length > 0 &&
                                h(
                                    "li",
                                    "",
                                    "Riskiest files: ",
                                    h("code", "", change.riskiest_files.map(({file}) => file).join(", ")),
                                ),
                        ),
                    ),
            ],
            [
                "Size",
                "number extra",
                change => `+${count(change.added)} −${count(change.deleted)} in ${counted(change.files, "file")}`,
            ],
            ["Assessed", "number extra", change => when(change.assessed_at)],
            ["Risk", "", change => chance(change.probability)],
        ],
        changes,
    );

/** @param {string} title @param {Hotspot[]} spots */
const hotspotCard = (title, spots) =>
    spots.length > 0 &&
    card(
        title,
        table(
            title,
            [
                [
                    "Path",
                    "main",
                    spot => [
                        h("code", "", spot.path),
                        note(`${percent(spot.fix_share)} of ${counted(spot.commits, "commit")} were fixes`),
                    ],
                ],
                ["Fixes", "", spot => bar(spot.fixes / (spots[0].fixes || 1), count(spot.fixes), "warn")],
                ["Last fix", "number extra", spot => when(spot.last_fix)],
            ],
            spots,
        ),
    );

/** @type {View} */
export async function changesView(visit, show) {
    /** @type {[{changes: RiskyChange[]}, {hotspots: Hotspot[]}]} */
    const [{changes}, {hotspots}] = await Promise.all([
        read(visit, "changes", {days: visit.query.get("days")}),
        read(visit, "hotspots"),
    ]);
    show(
        heading("Changes", "The commits likeliest to bring a defect, and where fixes gather.", periodFilter(visit)),
        card(
            "Risky changes",
            changes.length
                ? changeTable(changes)
                : empty(
                      "No commit was assessed in this period",
                      "Run this in CI for each push.",
                      serverCommand("risk", "HEAD"),
                  ),
        ),
        hotspots.length
            ? [
                  hotspotCard(
                      "Hotspots: files",
                      hotspots.filter(spot => spot.kind === "file"),
                  ),
                  hotspotCard(
                      "Hotspots: folders",
                      hotspots.filter(spot => spot.kind === "folder"),
                  ),
              ]
            : card(
                  "Hotspots",
                  empty(
                      "No hotspots yet",
                      "Run this in a full clone, such as once a day.",
                      serverCommand("commits hotspots"),
                  ),
              ),
    );
}
