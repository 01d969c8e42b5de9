/** The commands that take a place in a file: remembering something there, and attaching. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { act } from "./actions";
import { here } from "./places";
import type { Call } from "./protocol";
import { isServed } from "./schemes";
import type { Server } from "./server";
import { command } from "./ui";

export function registerRemember(server: Server): vscode.Disposable[] {
  const remember = (place: Call) => act(server, { ...place, action: "remember" });
  server.takeOver("rememberSelection", remember);
  return [
    command("rememberNote", () => act(server, { uri: here(), action: "rememberNote" })),
    command("rememberFile", () => remember({ uri: selected().uri })),
    command("rememberSelection", () => remember(selected())),
    command("attach", () => act(server, { ...selected(), action: "attach" })),
  ];
}

export function selected(): { uri: string; range: Range } {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isServed(editor.document.uri)) {
    throw new Error("open a saved file first, or remember a note.");
  }
  const { start, end } = editor.selection;
  return { uri: `${editor.document.uri}`, range: { start: plain(start), end: plain(end) } };
}

function plain({ line, character }: vscode.Position): Range["start"] {
  return { line, character };
}
