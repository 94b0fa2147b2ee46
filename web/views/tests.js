// Flaky and slow tests.
import {h} from "../lib/dom.js";
import {count, duration} from "../lib/format.js";
import {bar, card, empty, heading, note, table, tiles} from "../lib/parts.js";
import {read} from "../shell/api.js";
import {serverCommand} from "../shell/commands.js";

/** @param {TestList["flaky"]} flaky */
const flakyTable = flaky =>
    table(
        "Flaky tests",
        [
            ["Test", "main", ({test, message}) => [h("code", "", test), note(message)]],
            ["Passed on retry", "number", test => count(test.passed_on_retry)],
            ["Passed on the same commit", "number extra", test => count(test.passed_on_same_commit)],
            ["Lone failures", "number extra", test => count(test.lone_failures)],
            ["Runs", "number", test => count(test.runs)],
        ],
        flaky,
    );

/** @param {TestList["slow"]} slow */
const slowTable = slow =>
    table(
        "Slow tests",
        [
            ["Test", "main", ({test}) => h("code", "", test)],
            ["Usually", "", ({seconds}) => bar(seconds / (slow[0].seconds || 1), duration(seconds))],
            ["Last time", "number extra", test => duration(test.last_seconds)],
            ["Runs", "number extra", test => count(test.runs)],
            ["Failures", "number extra", test => count(test.failures)],
        ],
        slow,
    );

/** @type {View} */
export async function testsView(visit, show) {
    /** @type {TestList} */
    const {tests, seconds, flaky_count, flaky, slow} = await read(visit, "tests");
    show(
        heading("Tests", "Those that fail for no reason, and those that take the longest."),
        tests || flaky.length
            ? [
                  tiles([
                      ["Tests", count(tests), "on the default branch"],
                      ["Flaky", count(flaky_count), "failed, then passed unchanged"],
                      ["Usual duration", duration(seconds), "of all tests, one after another"],
                  ]),
                  card(
                      "Flaky tests",
                      flaky.length ? flakyTable(flaky) : empty("None found", "No test has shown signs of flakiness."),
                  ),
                  slow.length > 0 && card("Slow tests", slowTable(slow)),
              ]
            : card(
                  null,
                  empty(
                      "No test results yet",
                      "Send each job's test report after its tests have run.",
                      serverCommand("tests import", "report.xml"),
                  ),
              ),
    );
}
