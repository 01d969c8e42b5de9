/** The commands about the store and the server as a whole. */

import * as vscode from "vscode";
import { here } from "./places";
import type { Server } from "./server";
import { command, flash, inert } from "./ui";

const NEW_PROFILE = "$(add) New profile…";

export function registerHousekeeping(server: Server): vscode.Disposable[] {
  return [
    command("switchProfile", () => switchProfile(server)),
    command("sync", () => sync(server)),
    command("import", async () => {
      const { summary } = await server.ask("import", { uri: here() });
      void vscode.window.showInformationMessage(inert(summary));
    }),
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

async function switchProfile(server: Server): Promise<void> {
  const uri = here();
  const { profile, profiles } = await server.ask("switchProfile", { uri });
  const items = [...profiles, NEW_PROFILE].map((label) => ({
    label,
    description: label === profile ? "current" : undefined,
  }));
  let name = (await vscode.window.showQuickPick(items, { title: "Switch profile" }))?.label;
  if (name === NEW_PROFILE) {
    name = await vscode.window.showInputBox({ title: "The new profile's name" });
  }
  if (name) {
    flash(`Profile ${(await server.ask("switchProfile", { uri, name })).profile}`);
  }
}

async function sync(server: Server): Promise<void> {
  const { sent, received, errors, sharing } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Syncing memories" },
    () => server.ask("sync", { uri: here() }),
  );
  if (!sharing) {
    throw new Error("nothing is shared here. To start, run “superclawd share” in a terminal.");
  }
  if (errors.length) {
    throw new Error(errors.join(" "));
  }
  flash(`Sent ${sent}, received ${received}`);
}
