/** Saving a memory in one step, taking it back, and moving a stale one to the selection. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { here, openPage } from "./places";
import type { Captured } from "./protocol";
import { pickRow } from "./rows";
import { isServed } from "./schemes";
import type { Server } from "./server";
import { command, flash, inert } from "./ui";

const STALE_ROWS = 1000;

interface Target {
  uri: string | undefined;
  range?: Range;
  anchor?: boolean;
}

export function registerRemember(server: Server): vscode.Disposable[] {
  /** A text that could not be saved, so that it need not be typed again. */
  let unsaved: string | undefined;

  async function remember(target: Target, subject: string): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: `Remember ${subject}`,
      placeHolder: "What should the next person, or assistant, know?",
      value: unsaved,
      ignoreFocusOut: true,
    });
    unsaved = text;
    if (text?.trim()) {
      const captured = await server.ask("capture", { ...target, text });
      unsaved = undefined;
      await followUp(server, target, captured);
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

async function followUp(server: Server, target: Target, captured: Captured): Promise<void> {
  const { uri } = target;
  const { outcome, memory, similar, redactions } = captured;
  const alike = similar.find(({ tier }) => tier === memory.tier);
  const saved = redactions ? "Remembered, with a secret taken out." : "Remembered.";
  const [message, ...buttons] =
    outcome === "duplicate"
      ? ["Already remembered.", "Open"]
      : alike
        ? [`${saved} It is like “${inert(alike.title)}”`, "Undo", "Open", "Replace That One"]
        : [saved, "Undo", "Open"];
  const choice = await vscode.window.showInformationMessage(message, ...buttons);
  if (choice === "Undo") {
    await server.ask("forget", { uri, id: memory.id });
    flash("Taken back");
  } else if (choice === "Open") {
    await openPage(uri, memory, { viewColumn: vscode.ViewColumn.Beside });
  } else if (choice && alike) {
    // A repeat is folded into the memory that was just saved.
    const { text, tier } = memory;
    await server.ask("capture", { uri, anchor: false, text, tier, supersedes: alike.id });
    flash("Replaced");
  }
}

async function attach(server: Server): Promise<void> {
  const { uri, range } = selected();
  const { rows } = await server.ask("reviewGroup", { uri, group: "stale", limit: STALE_ROWS });
  if (!rows.length) {
    throw new Error("no memory is stale.");
  }
  const chosen = await pickRow(rows, "Attach which memory here?");
  const places = chosen?.stale.map(({ label, anchor }) => ({ label: inert(label), anchor })) ?? [];
  const replaced =
    places.length > 1
      ? await vscode.window.showQuickPick(places, { title: "In place of which code?" })
      : places[0];
  if (chosen && replaced) {
    await server.ask("attach", { uri, range, id: chosen.id, anchors: [replaced.anchor] });
    flash("Attached");
  }
}

export function selected(): { uri: string; range: Range } {
  const { document, selection } = activeFile();
  const range = { start: plain(selection.start), end: plain(selection.end) };
  return { uri: `${document.uri}`, range };
}

function plain({ line, character }: vscode.Position): Range["start"] {
  return { line, character };
}

function activeFile(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isServed(editor.document.uri)) {
    throw new Error("open a saved file first, or remember a note.");
  }
  return editor;
}
