// The commands that empty views suggest.
import {currentAddress} from "./addresses.js";

/** @param {string} word */
const shellWord = word => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command that sends its results to this server and project. @param {string} command @param {string} rest */
export function serverCommand(command, rest = "") {
    const server = new URL(".", location.href).href.replace(/\/$/, "");
    const project = currentAddress().parts[1];
    const words = [
        `portent ${command} --server`,
        shellWord(server),
        project && `--project ${shellWord(project)}`,
        rest,
    ];
    return words.filter(Boolean).join(" ");
}

export const watchCommand = () => serverCommand("watch", "--job tests -- make test");
