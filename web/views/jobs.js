// What the alerts did for each job.
import {h} from "../lib/dom.js";
import {NONE, count, counted, percent} from "../lib/format.js";
import {bar, card, empty, heading, table, tiles} from "../lib/parts.js";
import {href} from "../shell/addresses.js";
import {read} from "../shell/api.js";
import {watchCommand} from "../shell/commands.js";
import {periodFilter} from "../shell/filters.js";
import {trendChart} from "./trend.js";

/** @param {number} value */
const minutes = value => (value < 10 ? String(Number(value.toFixed(1))) : count(value));

/** @param {Tally} total */
function totals(total) {
    const watched = total.caught + total.missed;
    return tiles([
        [
            "Failures caught",
            count(total.caught),
            watched
                ? `${percent(total.caught / watched)} of ${counted(watched, "watched failure")}`
                : "no watched run failed",
        ],
        ["False alarms", count(total.false_alarms), `in ${counted(total.passed, "passing run")}`],
        ["Minutes saved", minutes(total.minutes_saved), `estimated, by stopping ${counted(total.stopped, "run")}`],
        ["Minutes still to save", minutes(total.minutes_savable), "that failing runs went on after their alert"],
    ]);
}

/** @type {View} */
export async function jobsView(visit, show) {
    /** @type {JobList} */
    const {total, jobs, trend} = await read(visit, "jobs", {days: visit.query.get("days")});
    show(
        heading("Jobs", "What the alerts caught, what they got wrong, and the time at stake.", periodFilter(visit)),
        jobs.length
            ? [
                  totals(total),
                  trendChart(trend, visit.signal),
                  card(
                      null,
                      table(
                          "Jobs",
                          [
                              [
                                  "Job",
                                  "main",
                                  ({job}) =>
                                      h("a", {class: "lead", href: href(["runs", visit.project.name], {job})}, job),
                              ],
                              ["Runs", "number extra", ({tally}) => count(tally.runs)],
                              ["Failed", "number extra", ({tally}) => count(tally.failed)],
                              [
                                  "Caught",
                                  "",
                                  ({tally: {caught, missed}}) =>
                                      caught + missed
                                          ? bar(
                                                caught / (caught + missed),
                                                `${count(caught)} of ${count(caught + missed)}`,
                                            )
                                          : NONE,
                              ],
                              ["False alarms", "number", ({tally}) => count(tally.false_alarms)],
                              ["Minutes saved", "number", ({tally}) => minutes(tally.minutes_saved)],
                              ["Still to save", "number extra", ({tally}) => minutes(tally.minutes_savable)],
                          ],
                          jobs,
                      ),
                  ),
              ]
            : card(null, empty("No run ended in this period", "Put this before a job's command.", watchCommand())),
    );
}
