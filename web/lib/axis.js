// Round values for the axes of charts.

const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];

/** About `wanted` values from 0 to `end`. @param {number} end @param {number} wanted
 * @param {"whole" | "seconds"} unit */
export function ticks(end, wanted, unit) {
    const rough = Math.max(end / wanted, unit === "whole" ? 1 : 0.001),
        power = 10 ** Math.floor(Math.log10(rough));
    const steps = [1, 2, 5, 10].map(factor => factor * power);
    const step =
        [...(unit === "seconds" && rough > 10 ? CLOCK_STEPS : []), ...steps].find(size => size >= rough) ?? rough;
    return Array.from({length: Math.floor(end / step) + 1}, (_, index) => index * step);
}

export const compact = new Intl.NumberFormat("en", {notation: "compact", maximumFractionDigits: 1}).format;
