// A table whose rows change often. Only the cells that differ are replaced, so that a redraw is cheap and loses
// neither a click nor the focus.
import {table, tableRow} from "./parts.js";

/** @template {{id: string}} Row */
export class LiveTable {
    /** @type {Map<string, {element: Element, drawn: string}>} */
    #rows = new Map();

    /** @param {string} label @param {import("./parts.js").Column<Row>[]} columns */
    constructor(label, columns) {
        this.columns = columns;
        this.element = table(label, columns, []);
    }

    /** @param {Row[]} rows */
    show(rows) {
        const body = this.element.tBodies[0];
        const focused = document.activeElement;
        const kept = new Map(rows.map(row => [row.id, this.#update(row)]));
        for (const [id, {element}] of this.#rows) if (!kept.has(id)) element.remove();
        let next = body.firstElementChild;
        for (const {element} of kept.values()) {
            if (element === next) next = next.nextElementSibling;
            else body.insertBefore(element, next);
        }
        this.#rows = kept;
        if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({preventScroll: true});
    }

    /** @param {Row} row */
    #update(row) {
        const drawn = JSON.stringify(row);
        const old = this.#rows.get(row.id);
        if (old?.drawn === drawn) return old;
        const fresh = tableRow(this.columns, row);
        if (!old) return {element: fresh, drawn};
        const cells = old.element.children;
        [...fresh.children].forEach((cell, index) => cell.isEqualNode(cells[index]) || cells[index].replaceWith(cell));
        return {element: old.element, drawn};
    }
}
