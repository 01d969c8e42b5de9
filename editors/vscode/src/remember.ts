/** Saving a memory in one step, taking it back, and moving a stale one to the selection. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { here, openPage } from "./places";
import { pickRow } from "./rows";
import type { Server } from "./server";
import { command, flash } from "./ui";

const STALE_ROWS = 1000;

interface Target {
  uri: string | undefined;
  range?: Range;
  anchor?: boolean;
}

export function registerRemember(server: Server): vscode.Disposable[] {
  async function remember(target: Target, subject: string): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: `Remember ${subject}`,
      placeHolder: "What should the next person, or assistant, know?",
      ignoreFocusOut: true,
    });
    if (!text?.trim()) {
      return;
    }
    const { outcome, memory, redactions } = await server.ask("capture", { ...target, text });
    const choice = await (outcome === "duplicate"
      ? vscode.window.showInformationMessage("Already remembered.", "Open")
      : vscode.window.showInformationMessage(
          redactions ? "Remembered, with a secret taken out." : "Remembered.",
          "Undo",
          "Open",
        ));
    if (choice === "Undo") {
      await server.ask("forget", { uri: target.uri, id: memory.id });
      flash("Taken back");
    } else if (choice === "Open") {
      await openPage(target.uri, memory, { viewColumn: vscode.ViewColumn.Beside });
    }
  }

  server.takeOver("rememberSelection", (target: Target) => remember(target, "this code"));
  return [
    command("rememberNote", () => remember({ uri: here(), anchor: false }, "a note")),
    command("rememberFile", () => remember({ uri: `${activeFile().document.uri}` }, "this file")),
    command("rememberSelection", () =>
      remember(selected(), activeFile().selection.isEmpty ? "this line" : "the selection"),
    ),
    command("attach", () => attach(server)),
  ];
}

async function attach(server: Server): Promise<void> {
  const { uri, range } = selected();
  const { rows } = await server.ask("reviewGroup", { uri, group: "stale", limit: STALE_ROWS });
  if (!rows.length) {
    throw new Error("no memory is stale.");
  }
  const chosen = await pickRow(rows, "Attach which memory here?");
  if (chosen) {
    await server.ask("attach", { uri, range, id: chosen.id });
    flash("Attached");
  }
}

function selected(): { uri: string; range: Range } {
  const { document, selection } = activeFile();
  const range = { start: plain(selection.start), end: plain(selection.end) };
  return { uri: `${document.uri}`, range };
}

function plain({ line, character }: vscode.Position): Range["start"] {
  return { line, character };
}

function activeFile(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    throw new Error("open a saved file first, or remember a note.");
  }
  return editor;
}
