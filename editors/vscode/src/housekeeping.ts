/** The commands about the store and the server as a whole. */

import * as vscode from "vscode";
import { act } from "./actions";
import { here } from "./places";
import type { Server } from "./server";
import { command } from "./ui";

export function registerHousekeeping(server: Server): vscode.Disposable[] {
  const run = (action: string) => act(server, { uri: here(), action });
  const syncing = { location: vscode.ProgressLocation.Window, title: "Syncing memories" };
  return [
    command("switchProfile", () => run("switchProfile")),
    command("sync", () => vscode.window.withProgress(syncing, () => run("sync"))),
    command("import", () => run("import")),
    command("log", () => run("log")),
    command("restart", () => server.restart()),
    command("showLog", () => server.log.show()),
    command("settings", () =>
      vscode.commands.executeCommand("workbench.action.openSettings", "@ext:superclawd.superclawd"),
    ),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("superclawd.serverPath")) {
        await server.restart();
      } else if (change.affectsConfiguration("superclawd")) {
        await server.sendSettings();
      }
    }),
  ];
}
