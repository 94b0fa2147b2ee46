// Scrolls content that is taller than a browser lets an element be.
//
// The element is at most TALLEST pixels high. `top` is the position in the content. A small move of the scroll bar
// (wheel, finger, keys) moves it pixel for pixel, and a large one (the thumb) in proportion. Once scrolling rests, the
// bar is put where `top` belongs. Near either end the two are equal, so that both reach the end together.
import {clamp} from "../lib/format.js";

const TALLEST = 4_000_000; // Firefox stops at 17.9 million device pixels, and zoom multiplies
const END_ZONE = 40_000;
const REST_MILLISECONDS = 150;

/** Maps a position in one range to the other. @param {number} position @param {number} from @param {number} to */
function rescale(position, from, to) {
    if (from === to || position <= END_ZONE) return position;
    if (position >= from - END_ZONE) return to - (from - position);
    return END_ZONE + ((position - END_ZONE) * (to - 2 * END_ZONE)) / (from - 2 * END_ZONE);
}

export class Scroller {
    top = 0;
    #height = 0;
    #barTop = 0;
    #timer = 0;

    /** @param {HTMLElement} viewport @param {HTMLElement} sheet its one child @param {() => void} moved */
    constructor(viewport, sheet, moved) {
        this.viewport = viewport;
        this.sheet = sheet;
        this.moved = moved;
        viewport.addEventListener("scroll", () => this.#follow());
    }

    /** What to subtract from a position in the content, for its position in the sheet. */
    get shift() {
        return Math.round(this.top - this.#barTop);
    }
    get range() {
        return Math.max(0, this.#height - this.viewport.clientHeight);
    }
    get #barRange() {
        return Math.max(0, Math.min(this.#height, TALLEST) - this.viewport.clientHeight);
    }

    /** @param {number} height of the content */
    resize(height) {
        this.#height = height;
        this.sheet.style.height = `${Math.min(height, TALLEST)}px`;
    }

    /** @param {number} top */
    moveTo(top) {
        this.top = clamp(top, 0, this.range);
        this.viewport.scrollTop = rescale(this.top, this.range, this.#barRange);
        this.#barTop = this.viewport.scrollTop;
        this.moved();
    }

    /** The bar may have moved again, with its event still to come. */
    #settle() {
        if (this.viewport.scrollTop === this.#barTop) this.moveTo(this.top);
    }

    #follow() {
        const barTop = this.viewport.scrollTop,
            step = barTop - this.#barTop;
        if (!step) return;
        const far = Math.abs(step) > 3 * this.viewport.clientHeight || barTop <= 0 || barTop >= this.#barRange - 1;
        this.top = clamp(far ? rescale(barTop, this.#barRange, this.range) : this.top + step, 0, this.range);
        this.#barTop = barTop;
        clearTimeout(this.#timer);
        if (this.#height > TALLEST) this.#timer = setTimeout(() => this.#settle(), REST_MILLISECONDS);
        this.moved();
    }
}
