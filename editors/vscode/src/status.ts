/** The status item. */

import * as vscode from "vscode";
import type { Reviews } from "./reviews";
import type { Server } from "./server";

const MARK = "$(debug-breakpoint-log)";

export function registerStatus(server: Server, reviews: Reviews): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Superclawd";

  function show(text: string, tooltip: string, command: string): void {
    Object.assign(item, { text, tooltip, command: `superclawd.ui.${command}` });
    item.show();
  }

  function redraw(): void {
    const { current } = reviews;
    const { failure } = reviews.overview;
    if (server.state === "missing" || server.state === "stopped") {
      show(
        "$(warning) Superclawd",
        `The server is ${server.state}. Click to try again.`,
        "restart",
      );
    } else if (current) {
      show(`${MARK} ${current.status.text}`, current.status.details, "review");
    } else if (failure) {
      show("$(warning) Superclawd", failure, "review");
    } else {
      show("$(loading~spin) Superclawd", "Starting", "showLog");
    }
  }

  return [item, reviews.onDidChange(redraw)];
}
