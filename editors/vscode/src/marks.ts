/** Gutter marks. */

import * as vscode from "vscode";
import type { Server } from "./server";

export function registerMarks(server: Server, extension: vscode.Uri): vscode.Disposable[] {
  const decoration = (name: string, ruler?: string) =>
    vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(extension, "media", `${name}.svg`),
      gutterIconSize: "contain",
      overviewRulerColor: ruler && new vscode.ThemeColor(ruler),
    });
  const current = decoration("memory");
  const stale = decoration("stale", "editorOverviewRuler.warningForeground");

  async function draw(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const isOn = vscode.workspace.getConfiguration("superclawd").get("gutterMarks");
    const isServed = uri.scheme === "file" && server.state === "running";
    const { marks } =
      isOn && isServed ? await server.ask("marks", { uri: `${uri}` }) : { marks: [] };
    if (editor.document.version === version) {
      for (const kind of [current, stale]) {
        const lines = marks.filter((mark) => mark.stale === (kind === stale));
        editor.setDecorations(
          kind,
          lines.map(({ line }) => new vscode.Range(line, 0, line, 0)),
        );
      }
    }
  }

  function drawVisible(only?: vscode.Uri): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (!only || `${only}` === `${editor.document.uri}`) {
        draw(editor).catch((error) => server.log.debug(`No gutter marks: ${error}`));
      }
    }
  }

  return [
    current,
    stale,
    server.onDidRedraw(drawVisible),
    server.onDidChange(() => server.state !== "running" && drawVisible()),
    vscode.window.onDidChangeVisibleTextEditors(() => drawVisible()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("superclawd.gutterMarks") && drawVisible(),
    ),
  ];
}
