// The dashboard's frame, and the choice of a view by the address.
import {fill, h} from "./lib/dom.js";
import {errorText} from "./lib/format.js";
import {shortcut} from "./lib/keys.js";
import {card, empty} from "./lib/parts.js";
import {brand, startToolbar} from "./lib/toolbar.js";
import {currentAddress, href} from "./shell/addresses.js";
import {authority, request} from "./shell/api.js";
import {watchCommand} from "./shell/commands.js";
import {followProject, liveSign, onLive} from "./shell/live.js";
import {signInForm} from "./shell/sign_in.js";
import {showToast, toasts} from "./shell/toasts.js";
import {changesView} from "./views/changes.js";
import {defectsView} from "./views/defects.js";
import {failuresView} from "./views/failures.js";
import {jobsView} from "./views/jobs.js";
import {runView} from "./views/run.js";
import {runningView} from "./views/running.js";
import {runsView} from "./views/runs.js";
import {testsView} from "./views/tests.js";

const FIRST_PROJECT_MILLISECONDS = 3000;

/** @type {{name: string, title: string, key: string, show: View}[]} */
const SECTIONS = [
    {name: "running", title: "Running", key: "n", show: runningView},
    {name: "runs", title: "Runs", key: "r", show: runsView},
    {name: "jobs", title: "Jobs", key: "j", show: jobsView},
    {name: "failures", title: "Failures", key: "f", show: failuresView},
    {name: "tests", title: "Tests", key: "t", show: testsView},
    {name: "changes", title: "Changes", key: "c", show: changesView},
    {name: "defects", title: "Defects", key: "d", show: defectsView},
];

const main = h("main", {tabindex: -1});
const tabs = h("nav", {"aria-label": "Views"});
/** @type {HTMLSelectElement} */
const switcher = h("select", {
    id: "project",
    "aria-label": "Project",
    hidden: true,
    onchange: () => (location.hash = href([section.name, switcher.value])),
});
const signOut = h(
    "button",
    {hidden: true, onclick: () => request("DELETE", "session").then(start, showFailure)},
    "Sign out",
);
/** @type {Project[]} */
let projects = [];
let section = SECTIONS[0];
let leaving = new AbortController();

function leave() {
    leaving.abort();
    leaving = new AbortController();
    return leaving.signal;
}

/** Shows something that belongs to no project. @param {Child} content */
function showAlone(content) {
    followProject(null);
    switcher.hidden = true;
    fill(tabs);
    fill(toasts);
    main.className = "";
    fill(main, content);
    document.title = "Portent";
}

function showSignIn() {
    leave();
    projects = [];
    signOut.hidden = true;
    showAlone(signInForm(start));
    main.querySelector("input")?.focus();
}

/** @param {unknown} error */
function showFailure(error) {
    main.className = "";
    fill(
        main,
        card(
            null,
            h(
                "div",
                {class: "empty", role: "alert"},
                h("h1", "", "This page could not be shown"),
                h("p", "", errorText(error)),
                h("button", {class: "primary", onclick: start}, "Try again"),
            ),
        ),
    );
    onLive("connected", leave(), start);
}

/** @param {Project} project */
function showFrame(project) {
    fill(
        switcher,
        projects.map(({name}) => h("option", {value: name, selected: name === project.name}, name)),
    );
    switcher.hidden = false;
    fill(
        tabs,
        SECTIONS.map(({name, title}) =>
            h("a", {href: href([name, project.name]), "aria-current": name === section.name && "page"}, title),
        ),
    );
    document.title = `${section.title} · ${project.name} · Portent`;
    followProject(project.name);
}

/** @param {string | undefined} name @param {AbortSignal} signal */
async function findProject(name, signal) {
    if (!projects.some(project => project.name === name)) ({projects} = await request("GET", "projects"));
    signal.throwIfAborted();
    if (!name) return [...projects].sort((a, b) => (b.last_run_at ?? "").localeCompare(a.last_run_at ?? ""))[0];
    return projects.find(project => project.name === name);
}

/** @param {string | undefined} name @param {AbortSignal} signal */
function showNoProject(name, signal) {
    const others = projects.length > 0;
    showAlone(
        card(
            null,
            others
                ? empty("No such project", [
                      `You have no project “${name}”. `,
                      h("a", {href: "#/"}, "See those that you have."),
                  ])
                : empty(
                      "Nothing has been sent here yet",
                      "Watch a job, and it shows here while it runs.",
                      watchCommand(),
                  ),
        ),
    );
    const look = async () => {
        const found = await findProject(name, signal).catch(() => null);
        if (found) route();
        else if (!signal.aborted) setTimeout(look, FIRST_PROJECT_MILLISECONDS);
    };
    if (!others) setTimeout(look, FIRST_PROJECT_MILLISECONDS);
}

async function route() {
    const signal = leave(),
        focused = document.activeElement;
    main.setAttribute("aria-busy", "true");
    try {
        const {
            parts: [view, name, ...parts],
            query,
        } = currentAddress();
        const project = await findProject(name, signal);
        if (!project) return showNoProject(name, signal);
        section = SECTIONS.find(known => known.name === (view === "run" ? "runs" : view)) ?? SECTIONS[0];
        if (!name) history.replaceState(null, "", href([section.name, project.name]));
        showFrame(project);
        await (view === "run" ? runView : section.show)({project, parts, query, signal}, (...content) => {
            signal.throwIfAborted();
            main.className = view === "run" ? "wide" : "";
            fill(main, content);
            scrollTo(0, 0);
            if (focused !== document.body)
                (document.getElementById(focused?.id ?? "") ?? main).focus({preventScroll: true});
        });
    } catch (error) {
        if (!signal.aborted) showFailure(error);
    } finally {
        main.removeAttribute("aria-busy");
    }
}

async function start() {
    try {
        const session = await request("GET", "session");
        signOut.hidden = !session.signed_in;
        if (session.required && !session.signed_in) showSignIn();
        else await route();
    } catch (error) {
        showFailure(error);
    }
}

/** Moves the focus along the links that lead the rows of a list. @param {number} by */
function stepRows(by) {
    const links = [...main.querySelectorAll("a")].filter(link => link.classList.contains("lead"));
    links[links.findIndex(link => link === document.activeElement) + by]?.focus();
}

fill(
    document.body,
    h("button", {class: "skip", onclick: () => main.focus()}, "Skip to content"),
    h("header", "top", brand(), switcher, tabs, h("div", "tools", liveSign, startToolbar(), signOut)),
    main,
    toasts,
);
for (const {name, title, key} of [...SECTIONS].reverse())
    shortcut(`g ${key}`, `Go to ${title}`, null, () => (location.hash = href([name, switcher.value])));
shortcut("p", "Choose a project", null, () => switcher.focus());
shortcut("/", "Filter", null, () => main.querySelector("input")?.select());
shortcut("k", "Previous row", null, () => stepRows(-1));
shortcut("j", "Next row", null, () => stepRows(1));
onLive("alert", null, alert => {
    const shownAlready = location.hash.startsWith(href(["run", switcher.value, alert.run]));
    if (!shownAlready) showToast(alert, href(["run", switcher.value, alert.run, `L${alert.line}`]));
});
authority.addEventListener("refused", showSignIn);
addEventListener("hashchange", route);
start();
