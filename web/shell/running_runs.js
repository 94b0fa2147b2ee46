// The runs in progress: read from the server, then kept current by live events.
import {read} from "./api.js";
import {onLive} from "./live.js";

/** @typedef {Pick<Run, "id" | "job" | "branch" | "lines" | "duration" | "probability" | "alert" | "cause">} LiveRun */

export class RunningRuns {
    /** @type {Map<string, LiveRun>} */
    runs = new Map();
    /** Events that came during a load, to apply again on top of it. @type {(() => void)[] | null} */
    #meanwhile = null;
    #latestLoad = Promise.resolve();

    /** @param {Visit} visit @param {(urgent: boolean) => void} changed */
    constructor(visit, changed) {
        this.visit = visit;
        /** @template {keyof LiveEvents} Name @param {Name} name @param {(event: LiveEvents[Name]) => void} apply */
        const on = (name, apply) =>
            onLive(name, visit.signal, event => {
                apply(event);
                this.#meanwhile?.push(() => apply(event));
                changed(name === "alert");
            });
        on("started", event => this.#find(event));
        on("ended", event => this.runs.delete(event.run));
        on("alert", event =>
            Object.assign(this.#find(event), {
                probability: event.probability,
                cause: event.text,
                alert: {line: event.line, seconds: null},
            }),
        );
        on("progress", event => {
            for (const {run, lines, seconds, probability} of event.runs)
                Object.assign(this.runs.get(run) ?? {}, {lines, duration: seconds, probability});
        });
    }

    /** @param {{run: string, job: string, branch: string | null}} event */
    #find({run: id, job, branch}) {
        const run = this.runs.get(id) ?? {
            id,
            job,
            branch,
            lines: 0,
            duration: 0,
            probability: null,
            alert: null,
            cause: null,
        };
        this.runs.set(id, run);
        return run;
    }

    /** A later load replaces an earlier one, which then waits for it. */
    load() {
        return (this.#latestLoad = this.#load());
    }

    /** @returns {Promise<void>} */
    async #load() {
        const meanwhile = (this.#meanwhile = /** @type {(() => void)[]} */ ([])),
            runs = new Map();
        try {
            let before = null;
            do {
                /** @type {RunList} */
                const page = await read(this.visit, "runs", {outcome: "running", limit: 500, before});
                if (this.visit.signal.aborted) return;
                if (this.#meanwhile !== meanwhile) return this.#latestLoad;
                for (const run of page.runs) runs.set(run.id, run);
                before = page.next;
            } while (before);
            this.runs = runs;
            meanwhile.forEach(apply => apply());
        } finally {
            if (this.#meanwhile === meanwhile) this.#meanwhile = null;
        }
    }
}
