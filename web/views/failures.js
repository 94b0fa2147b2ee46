// Causes that failed more than one run.
import {h} from "../lib/dom.js";
import {count, day} from "../lib/format.js";
import {bar, card, empty, heading, note, table, when} from "../lib/parts.js";
import {runHref} from "../shell/addresses.js";
import {read} from "../shell/api.js";
import {watchCommand} from "../shell/commands.js";
import {periodFilter} from "../shell/filters.js";

/** @type {View} */
export async function failuresView(visit, show) {
    /** @type {{failures: RecurringFailure[]}} */
    const {failures} = await read(visit, "failures", {days: visit.query.get("days"), limit: 100});
    show(
        heading(
            "Recurring failures",
            "Causes that failed more than one run, the most frequent first.",
            periodFilter(visit),
        ),
        card(
            null,
            failures.length
                ? table(
                      "Recurring failures",
                      [
                          [
                              "Cause",
                              "main",
                              ({text, latest, line}) => [
                                  h(
                                      "a",
                                      {class: "lead code", href: runHref(visit, latest.id, line)},
                                      text ?? `Line ${line}`,
                                  ),
                                  note(`Last in ${latest.job}${latest.branch ? ` on ${latest.branch}` : ""}`),
                              ],
                          ],
                          ["Runs", "", ({runs}) => bar(runs / failures[0].runs, count(runs), "fail")],
                          ["First", "number extra", failure => day(failure.first_day)],
                          ["Last", "number extra", ({latest}) => when(latest.started_at)],
                      ],
                      failures,
                  )
                : empty(
                      "No cause has failed twice",
                      "A cause shows here once it fails two runs in the period.",
                      watchCommand(),
                  ),
        ),
    );
}
