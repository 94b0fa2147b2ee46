// The commands that empty views suggest.

/** @param {string} word */
const shellWord = word => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command that sends its results to this server. @param {string} command @param {string} rest */
export function serverCommand(command, rest = "") {
    const server = new URL(".", location.href).href.replace(/\/$/, "");
    return `portent ${command} --server ${shellWord(server)} ${rest}`.trim();
}

export const watchCommand = () => serverCommand("watch", "--job tests -- make test");
