// The replies and events of the server's API (src/server/api/*.embed.json), as far as the pages read them.

type Child = Node | string | number | false | null | undefined | Child[];
type Outcome = "pass" | "fail" | "cancelled" | "unknown";
type Mark = "right" | "wrong";

interface Project {
    name: string;
    can_write: boolean;
    last_run_at: string | null;
}

interface Run {
    id: string;
    job: string;
    run: string | null;
    attempt: number;
    branch: string | null;
    commit: string | null;
    pull_request: string | null;
    url: string | null;
    outcome: Outcome;
    running: boolean;
    stopped: boolean;
    started_at: string | null;
    duration: number | null;
    lines: number;
    probability: number | null;
    alert: {line: number; seconds: number | null} | null;
    cause: string | null;
}
interface RunList {
    runs: Run[];
    next: string | null;
}
interface Curve {
    line: number[];
    seconds: number[];
    probability: number[];
}
interface Step {
    name: string | null;
    command: string | null;
    outcome: Outcome;
    duration: number | null;
    first_line: number;
}
interface Cause {
    line: number;
    first_line: number;
    last_line: number;
    text: string;
    source_file: string | null;
    source_line: number | null;
    confidence: number | null;
    reasons: string[];
}
interface CauseMark {
    line: number;
    mark: Mark;
    text: string | null;
}
interface RunPage {
    run: Run;
    verdict: {state: string; headline: string; reason: string | null};
    steps: Step[];
    curve: Curve;
    causes: Cause[];
    warning_lines: {line: number; text: string | null}[];
    earlier_failures: number;
    earlier_runs: {run: string; job: string; started: string | null; rerun_passed: boolean}[];
    passing_rerun: string | null;
    known_defects: DefectMatch[];
    risk: RiskyChange | null;
    marks?: CauseMark[];
    failed_tests: {name: string; message: string | null; known_flaky: boolean; fails_on_main: boolean}[];
}

interface Tally {
    runs: number;
    passed: number;
    failed: number;
    caught: number;
    missed: number;
    false_alarms: number;
    stopped: number;
    minutes_saved: number;
    minutes_savable: number;
}
interface JobList {
    total: Tally;
    jobs: {job: string; tally: Tally}[];
    trend: {day: string; tally: Tally}[];
}
interface RecurringFailure {
    text: string | null;
    runs: number;
    first_day: string;
    line: number;
    latest: Run;
}
interface TestList {
    tests: number;
    seconds: number;
    flaky_count: number;
    flaky: {
        test: string;
        passed_on_retry: number;
        passed_on_same_commit: number;
        lone_failures: number;
        runs: number;
        message: string | null;
    }[];
    slow: {test: string; seconds: number; last_seconds: number; runs: number; failures: number}[];
}
interface RiskyChange {
    commit: string;
    subject: string | null;
    assessed_at: string;
    probability: number;
    percentile: number | null;
    files: number;
    added: number;
    deleted: number;
    reasons: string[];
    riskiest_files: {file: string}[];
}
interface Hotspot {
    path: string;
    kind: string;
    fixes: number;
    commits: number;
    fix_share: number;
    last_fix: string;
}
interface DefectMatch {
    id: string;
    likeness: number;
    resolution: string;
    possible_regression: boolean;
    title: string;
    url: string | null;
}
interface Estimate {
    probability: number | null;
    reasons: string[];
}
interface Defect {
    id: string | null;
    title: string;
    url: string | null;
    component: string | null;
    severity: string | null;
    created: string;
    duplicate: Estimate | null;
    invalid: Estimate | null;
    bad_fix: Estimate | null;
    similar: DefectMatch[];
}

interface Progress {
    run: string;
    lines: number;
    seconds: number;
    probability: number;
}
interface LiveEvents {
    started: {run: string; job: string; name: string | null; branch: string | null};
    progress: {runs: Progress[]};
    alert: {run: string; job: string; branch: string | null; line: number; probability: number; text: string | null};
    ended: {run: string; job: string; outcome: Outcome; lines: number};
    /** Not the server's: the stream has opened, and events before now may have been missed. */
    connected: null;
}

/** What a view is given. `signal` aborts when the reader leaves it. */
interface Visit {
    project: Project;
    parts: string[];
    query: URLSearchParams;
    signal: AbortSignal;
}

/** Where a run's page reads its log: the server, or the file that holds the page. */
interface LogSource {
    /** The lines in a block. */
    blockSize: number;
    /** The block's lines, counting blocks from 0; null for a line that was not stored. */
    block(index: number): Promise<(string | null)[]>;
    /** Some of the lines from `from` on that hold the text, and the line to go on from. */
    search(text: string, from: number): Promise<{lines: number[]; next: number | null}>;
}

/** What a run's page needs from around it. A single file has no other runs, and takes no marks. */
interface RunHost {
    log: LogSource;
    signal: AbortSignal;
    lineHref(line: number): string;
    runHref?(id: string): string;
    download?: string;
    mark?(line: number, mark: Mark | null): Promise<CauseMark[]>;
}

/** A view loads what it needs, and hands its elements to `show`, which throws if the reader has left. */
type View = (visit: Visit, show: (...content: Child[]) => void) => Promise<void>;
