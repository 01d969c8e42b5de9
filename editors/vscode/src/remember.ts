/** Saving a memory in one step, and taking it back. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { here, openPage } from "./places";
import type { Server } from "./server";
import { command, flash } from "./ui";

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
    command("rememberSelection", () => {
      const { document, selection } = activeFile();
      const [start, end] = [plain(selection.start), plain(selection.end)];
      const subject = selection.isEmpty ? "this line" : "the selection";
      return remember({ uri: `${document.uri}`, range: { start, end } }, subject);
    }),
  ];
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
