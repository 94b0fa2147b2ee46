// Holds the blocks of a log that were read lately, and fetches those that are wanted now.

const KEPT_BLOCKS = 32;
const PARALLEL_READS = 2; // so that a drag of the scroll bar does not queue a read for every place that it passes
const RETRY_MILLISECONDS = 2000;
const SHORT_RETRY_MILLISECONDS = 300;

export class LogCache {
    /** @type {Map<number, (string | null)[]>} */
    #blocks = new Map();
    /** @type {Set<number>} */
    #reading = new Set();
    /** The fault of the latest read. @type {unknown} */
    error = null;

    /** @param {LogSource} source @param {() => void} changed */
    constructor(source, changed) {
        this.source = source;
        this.changed = changed;
    }

    /** @param {number} line @returns {string | null | undefined} undefined until it has been read */
    get(line) {
        const size = this.source.blockSize;
        return this.#blocks.get(Math.floor((line - 1) / size))?.[(line - 1) % size];
    }

    /** Starts to read what it lacks of these lines. @param {number} first @param {number} last */
    want(first, last) {
        const size = this.source.blockSize;
        for (let index = Math.floor((first - 1) / size); index * size < last; index++) {
            const needed = Math.min(size, last - index * size);
            const lacking = (this.#blocks.get(index)?.length ?? 0) < needed;
            if (lacking && !this.#reading.has(index) && this.#reading.size < PARALLEL_READS) this.#read(index, needed);
        }
    }

    /** @param {number} index @param {number} needed */
    async #read(index, needed) {
        this.#reading.add(index);
        let pause = 0;
        try {
            const lines = await this.source.block(index);
            this.#blocks.delete(index);
            this.#blocks.set(index, lines);
            if (this.#blocks.size > KEPT_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
            this.error = null;
            if (lines.length < needed) pause = SHORT_RETRY_MILLISECONDS;
        } catch (error) {
            this.error = error;
            pause = RETRY_MILLISECONDS;
        }
        if (pause) {
            this.changed();
            await new Promise(resolve => setTimeout(resolve, pause));
        }
        this.#reading.delete(index);
        this.changed();
    }
}
