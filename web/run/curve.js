// The probability of failure over a run's lines or its time, tied to the log.
import {compact, ticks} from "../lib/axis.js";
import {fill, h, onResize, svg} from "../lib/dom.js";
import {clamp, count, duration, likelihood, percent} from "../lib/format.js";

const PLOT = {left: 38, right: 14, top: 18, bottom: 142, height: 164};

/** The index of the last value that is not above `value`, or 0. @param {number[]} values @param {number} value */
function indexAt(values, value) {
    let low = 0,
        high = values.length;
    while (high - low > 1) {
        const middle = (low + high) >> 1;
        if (values[middle] <= value) low = middle;
        else high = middle;
    }
    return low;
}

/** Reads `to` at `value` of `from`, on a line between points. @param {number[]} from @param {number[]} to
 * @param {number} value */
function interpolate(from, to, value) {
    const index = indexAt(from, value),
        span = from[index + 1] - from[index];
    return span > 0 ? to[index] + (to[index + 1] - to[index]) * clamp((value - from[index]) / span, 0, 1) : to[index];
}

export class CurveChart {
    /** @type {"line" | "seconds"} */
    #axis = "line";
    /** @type {Curve} */
    #curve = {line: [0], seconds: [0], probability: [0]};
    /** @type {RunPage | null} */
    #page = null;
    #width = 0;
    #inSight = [1, 1];
    #window = svg("rect", {class: "window", y: PLOT.top, height: PLOT.bottom - PLOT.top});
    #cursor = svg("circle", {class: "cursor", r: 4});
    #readout = h("p", "readout");

    /** @param {AbortSignal} signal @param {(line: number) => void} picked */
    constructor(signal, picked) {
        this.plot = svg("svg", {
            class: "chart curve",
            height: PLOT.height,
            role: "img",
            onpointermove: event => this.#point(this.#valueUnder(event)),
            onpointerleave: () => this.#point(this.#end),
            onclick: event => picked(this.#lineAt(this.#valueUnder(event))),
        });
        this.buttons = ["Lines", "Time"].map((label, index) =>
            h("button", {"aria-pressed": String(!index), onclick: () => this.#setAxis(index)}, label),
        );
        this.element = h(
            "section",
            "card padded",
            h("header", "", h("h2", "", "Probability of failure"), h("div", "segments", this.buttons)),
            this.plot,
            this.#readout,
        );
        onResize(this.element, signal, () => this.#draw());
    }

    /** @param {RunPage} page */
    show(page) {
        const {line, seconds, probability} = page.curve;
        this.#page = page;
        this.element.hidden = !line.length;
        if (!line.length) return;
        this.#curve = {
            // the last value holds to the end of the run
            line: [...line, Math.max(page.run.lines, line[line.length - 1])],
            seconds: [...seconds, Math.max(page.run.duration ?? 0, seconds[seconds.length - 1])],
            probability: [...probability, probability[probability.length - 1]],
        };
        this.buttons[1].hidden = !this.#timed;
        this.#draw();
    }

    /** Shades the part that the log shows. @param {number} first @param {number} last */
    showWindow(first, last) {
        this.#inSight = [first, last];
        const left = this.#x(this.#valueAt(first - 1)),
            right = this.#x(this.#valueAt(last));
        this.#window.setAttribute("x", String(left - 1));
        this.#window.setAttribute("width", String(Math.max(0, right - left) + 2));
    }

    switchAxis() {
        this.#setAxis(this.#axis === "line" && this.#timed ? 1 : 0);
    }

    /** @param {number} chosen */
    #setAxis(chosen) {
        this.#axis = chosen ? "seconds" : "line";
        this.buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(index === chosen)));
        this.#draw();
    }

    /** An imported log may have no clock. */
    get #timed() {
        return this.#curve.seconds.some(Boolean);
    }
    get #end() {
        return this.#curve[this.#axis].at(-1) || 1;
    }
    get #span() {
        return this.#width - PLOT.left - PLOT.right;
    }
    /** @param {number} value */
    #x(value) {
        return PLOT.left + (this.#span * value) / this.#end;
    }
    /** @param {number} probability */
    #y(probability) {
        return PLOT.bottom - (PLOT.bottom - PLOT.top) * probability;
    }
    /** @param {number} line */
    #valueAt(line) {
        return this.#axis === "line" ? line : interpolate(this.#curve.line, this.#curve.seconds, line);
    }
    /** @param {number} value */
    #lineAt(value) {
        return Math.round(this.#axis === "line" ? value : interpolate(this.#curve.seconds, this.#curve.line, value));
    }
    /** @param {MouseEvent} event */
    #valueUnder(event) {
        return (
            clamp((event.clientX - this.plot.getBoundingClientRect().left - PLOT.left) / this.#span, 0, 1) * this.#end
        );
    }

    /** @param {number} value */
    #point(value) {
        const probability = this.#curve.probability[indexAt(this.#curve[this.#axis], value)];
        const seconds = this.#axis === "seconds" ? value : interpolate(this.#curve.line, this.#curve.seconds, value);
        this.#cursor.setAttribute("cx", String(this.#x(value)));
        this.#cursor.setAttribute("cy", String(this.#y(probability)));
        fill(
            this.#readout,
            h("b", "", likelihood(probability)),
            ` at line ${count(this.#lineAt(value))}`,
            this.#timed && `, after ${duration(seconds)}`,
        );
    }

    /** The alert is timed by the wall clock and the curve by the job's own, so this is the nearest rise of the curve.
     * @param {NonNullable<Run["alert"]>} alert */
    #secondsOf(alert) {
        const {line, seconds, probability} = this.#curve,
            near = alert.seconds ?? this.#valueAt(alert.line);
        const rises = seconds.filter((_, at) => line[at] >= alert.line && probability[at] > probability[at - 1]);
        return rises.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? Math.min(near, this.#end);
    }

    /** @param {Run["alert"]} alert */
    #alertMarker(alert) {
        if (!alert) return null;
        const x = this.#x(this.#axis === "seconds" ? this.#secondsOf(alert) : alert.line);
        return svg(
            "g",
            {class: "alert"},
            svg("line", {x1: x, x2: x, y1: PLOT.top - 4, y2: PLOT.bottom}),
            svg("text", {x, y: PLOT.top - 8}, "alert"),
        );
    }

    #draw() {
        this.#width = this.plot.clientWidth;
        if (!this.#page || !this.#width) return;
        const {probability} = this.#curve,
            values = this.#curve[this.#axis],
            timed = this.#axis === "seconds";
        const steps = values.map((value, index) => `H${this.#x(value).toFixed(1)}V${this.#y(probability[index])}`);
        const outline = `M${this.#x(values[0])} ${this.#y(probability[0])}${steps.join("")}`;
        const peak = probability.reduce((a, b) => Math.max(a, b));
        this.plot.setAttribute(
            "aria-label",
            `Probability of failure over ${timed ? "time" : "lines"}: ` +
                `from ${percent(probability[0])} to ${percent(probability.at(-1) ?? 0)}, at most ${percent(peak)}`,
        );
        fill(
            this.plot,
            this.#window,
            [0, 0.5, 1].map(share => [
                svg("line", {
                    class: "grid",
                    x1: PLOT.left,
                    x2: this.#x(this.#end),
                    y1: this.#y(share),
                    y2: this.#y(share),
                }),
                svg("text", {class: "y", x: PLOT.left - 6, y: this.#y(share) + 4}, percent(share)),
            ]),
            ticks(this.#end, this.#span / 70, timed ? "seconds" : "whole").map(value =>
                svg("text", {x: this.#x(value), y: PLOT.height - 4}, timed ? duration(value) : compact(value)),
            ),
            svg("path", {class: "area", d: `${outline}V${PLOT.bottom}H${this.#x(values[0])}z`}),
            svg("path", {class: "outline", d: outline}),
            this.#alertMarker(this.#page.run.alert),
            this.#page.causes.map(cause =>
                svg("path", {class: "cause", d: `M${this.#x(this.#valueAt(cause.line))} ${PLOT.bottom - 4}l4 8h-8z`}),
            ),
            this.#cursor,
        );
        this.showWindow(this.#inSight[0], this.#inSight[1]);
        this.#point(this.#end);
    }
}
