// VS Code starts a language server only for an extension, and this one does nothing else.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
    const folder = vscode.workspace.workspaceFolders?.[0];
    if (!folder) return;
    const settings = vscode.workspace.getConfiguration("portent");
    const server = settings.get("server", "");
    const client = new LanguageClient(
        "portent",
        "Portent",
        { command: settings.get("program", "portent"), args: server ? ["lsp", "--server", server] : ["lsp"] },
        { documentSelector: [{ scheme: "file" }], workspaceFolder: folder },
    );
    context.subscriptions.push(client);
    await client.start();
};
