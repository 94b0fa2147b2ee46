// Numbers, lengths of time and dates as people read them.

const WHOLE = new Intl.NumberFormat("en");
export const NONE = "–";

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {number} value */
export const count = value => WHOLE.format(Math.round(value));

/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** An estimate is never shown as certain. @param {number} probability */
export const likelihood = probability => percent(Math.min(probability, 0.99));

/** @param {number | null} share */
export const percent = share => (share == null ? NONE : `${Math.round(share * 100)}%`);

/** @param {number | null} seconds */
export function duration(seconds) {
    if (seconds == null) return NONE;
    if (seconds > 0 && seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
    if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
    const whole = Math.round(seconds);
    if (whole < 60) return `${whole} s`;
    const [amount, large, small] = whole < 3600 ? [whole, "min", "s"] : [Math.round(whole / 60), "h", "min"];
    return `${count(Math.floor(amount / 60))} ${large}` + (amount % 60 ? ` ${amount % 60} ${small}` : "");
}

/** @param {string} time in ISO 8601 */
export const day = time => new Date(time).toLocaleDateString("en", {dateStyle: "medium", timeZone: "UTC"});

/** @param {string} time in ISO 8601 */
export function ago(time) {
    const minutes = (Date.now() - Date.parse(time)) / 60000;
    if (minutes < 1) return "just now";
    if (minutes < 60) return `${Math.floor(minutes)} min ago`;
    if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
    return minutes < 14 * 24 * 60 ? `${counted(Math.floor(minutes / (24 * 60)), "day")} ago` : day(time);
}

/** @param {unknown} error */
export function errorText(error) {
    const text = error instanceof Error ? error.message : String(error);
    return text.charAt(0).toUpperCase() + text.slice(1);
}
