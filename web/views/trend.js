// Failures and false alarms by day, as stacked bars.
import {compact, ticks} from "../lib/axis.js";
import {fill, h, onResize, svg} from "../lib/dom.js";
import {day} from "../lib/format.js";

const [LEFT, TOP, BOTTOM, HEIGHT, LABEL_WIDTH] = [34, 8, 130, 152, 110];
const SERIES = /** @type {const} */ ([
    ["caught", "Caught"],
    ["missed", "Missed"],
    ["false_alarms", "False alarms"],
]);

/** @param {JobList["trend"]} trend @param {number} width */
function trendShapes(trend, width) {
    const most = Math.max(1, ...trend.map(({tally}) => tally.caught + tally.missed + tally.false_alarms));
    const slot = (width - LEFT) / trend.length,
        unit = (BOTTOM - TOP) / most,
        labelled = Math.ceil(LABEL_WIDTH / slot);
    const grid = ticks(most, 4, "whole").map(value => [
        svg("line", {class: "grid", x1: LEFT, x2: width, y1: BOTTOM - value * unit, y2: BOTTOM - value * unit}),
        svg("text", {class: "y", x: LEFT - 6, y: BOTTOM - value * unit + 4}, compact(value)),
    ]);
    return [
        grid,
        trend.map(({day: date, tally}, index) => {
            const x = LEFT + index * slot;
            let y = BOTTOM;
            return svg(
                "g",
                {},
                svg(
                    "title",
                    {},
                    `${day(date)}: ${SERIES.map(([name, label]) => `${label} ${tally[name]}`).join(", ")}`,
                ),
                SERIES.map(
                    ([name]) =>
                        tally[name] > 0 &&
                        svg("rect", {
                            class: name,
                            x: x + slot * 0.15,
                            width: slot * 0.7,
                            y: (y -= tally[name] * unit),
                            height: tally[name] * unit,
                        }),
                ),
                (trend.length - 1 - index) % labelled === 0 &&
                    x + slot > 90 &&
                    svg("text", {class: "y", x: x + slot, y: HEIGHT - 4}, day(date)),
            );
        }),
    ];
}

/** @param {JobList["trend"]} trend @param {AbortSignal} signal */
export function trendChart(trend, signal) {
    const plot = svg("svg", {
        class: "chart",
        height: HEIGHT,
        role: "img",
        "aria-label": "Caught, missed and false alarms by day",
    });
    const element = h(
        "section",
        "card padded",
        h(
            "header",
            "",
            h("h2", "", "By day"),
            h(
                "ul",
                "legend",
                SERIES.map(([name, label]) => h("li", name, label)),
            ),
        ),
        plot,
    );
    onResize(element, signal, () => fill(plot, plot.clientWidth > LEFT && trendShapes(trend, plot.clientWidth)));
    return element;
}
