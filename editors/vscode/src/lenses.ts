/**
 * VS Code waits a moment before it asks for lenses, and drops the question if the editor loses
 * focus meanwhile. The old lenses would then stay until the next edit, so we remind it.
 */

import * as vscode from "vscode";
import { SERVED } from "./schemes";
import type { Server } from "./server";

// A reminder restarts VS Code's wait, which grows with a slow provider, so it must not come early.
const PATIENCE_MS = [2000, 6000];

export function registerLensReminder(server: Server): vscode.Disposable[] {
  const outdated = new Set<string>();
  const reminder = new vscode.EventEmitter<void>();
  let timer: NodeJS.Timeout | undefined;

  function remindAfter([wait, ...longer]: number[]): void {
    clearTimeout(timer);
    if (wait) {
      timer = setTimeout(() => {
        if (vscode.window.visibleTextEditors.some((e) => outdated.has(`${e.document.uri}`))) {
          reminder.fire();
          remindAfter(longer);
        }
      }, wait);
    }
  }

  return [
    server.onDidRedraw((uri) => {
      outdated.add(`${uri}`);
      remindAfter(PATIENCE_MS);
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => remindAfter(PATIENCE_MS)),
    // VS Code asks all providers at once, so an empty one both hears the question and can raise it.
    vscode.languages.registerCodeLensProvider(SERVED, {
      onDidChangeCodeLenses: reminder.event,
      provideCodeLenses: ({ uri }) => {
        outdated.delete(`${uri}`);
        return [];
      },
    }),
  ];
}
