// Controls whose values live in the address, so that a filtered view can be linked.
import {h} from "../lib/dom.js";
import {setFilter} from "./addresses.js";

/** The first choice is the default. @param {Visit} visit @param {string} name @param {string} label
 * @param {[value: string, text: string][]} choices */
export const choiceFilter = (visit, name, label, choices) =>
    h(
        "select",
        {id: `filter-${name}`, "aria-label": label, onchange: event => setFilter(name, event.target.value)},
        choices.map(([value, text]) => h("option", {value, selected: value === visit.query.get(name)}, text)),
    );

/** @param {Visit} visit @param {string} name @param {string} label @param {string[]} suggestions */
export const textFilter = (visit, name, label, suggestions = []) => [
    h("input", {
        id: `filter-${name}`,
        type: "search",
        placeholder: label,
        "aria-label": label,
        list: `known-${name}`,
        value: visit.query.get(name),
        onchange: event => setFilter(name, event.target.value.trim()),
    }),
    h(
        "datalist",
        {id: `known-${name}`},
        [...new Set(suggestions)].map(value => h("option", {value})),
    ),
];

/** @param {Visit} visit */
export const periodFilter = visit =>
    choiceFilter(visit, "days", "Period", [
        ["", "Last 30 days"],
        ["7", "Last 7 days"],
        ["90", "Last 90 days"],
        ["365", "Last year"],
    ]);
