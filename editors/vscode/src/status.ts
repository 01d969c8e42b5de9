/** The status item. */

import * as vscode from "vscode";
import type { Review } from "./protocol";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { count } from "./ui";

const MARK = "$(debug-breakpoint-log)";

export function registerStatus(server: Server, reviews: Reviews): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "Superclawd";

  function show(text: string, tooltip: string, command: string): void {
    Object.assign(item, { text, tooltip, command: `superclawd.ui.${command}` });
    item.show();
  }

  function redraw(): void {
    const { current, failure } = reviews;
    if (server.state === "missing" || server.state === "stopped") {
      show(
        "$(warning) Superclawd",
        `The server is ${server.state}. Click to try again.`,
        "restart",
      );
    } else if (current) {
      show(summary(current), details(current), "review");
    } else if (failure) {
      show("$(warning) Superclawd", failure, "review");
    } else {
      show("$(loading~spin) Superclawd", "Starting", "showLog");
    }
  }

  return [item, reviews.onDidChange(redraw)];
}

function summary(review: Review): string {
  const parts = [
    `${MARK} ${review.enabled ? count(review.memories, "memory", "memories") : "off"}`,
    review.profile !== "default" && review.profile,
    review.waiting && `${review.waiting} to review`,
    review.pending && `$(arrow-up)${review.pending}`,
    review.problems.length && "$(warning)",
  ];
  return parts.filter(Boolean).join(" · ");
}

function details(review: Review): string {
  const heading = `Superclawd: ${review.repository}, profile ${review.profile}`;
  return [heading, ...review.notes, ...review.problems].join("\n");
}
