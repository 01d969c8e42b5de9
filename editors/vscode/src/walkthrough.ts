/** What is known about a repository, with a card for each thing to decide. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { converse } from "./actions";
import { here, showPlace } from "./places";
import type { Call, Place } from "./protocol";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { attempt, command, messageOf } from "./ui";

/** From media/walkthrough.js. */
type Message = { ready: true } | { call: Call } | { place: Place };

export function registerWalkthrough(
  server: Server,
  reviews: Reviews,
  extension: vscode.Uri,
): vscode.Disposable[] {
  const media = vscode.Uri.joinPath(extension, "media");
  let latest: vscode.WebviewPanel | undefined;

  function show(uri: string | undefined): void {
    latest?.dispose();
    const panel = vscode.window.createWebviewPanel(
      "superclawd.walkthrough",
      "What Is Known Here",
      vscode.ViewColumn.Active,
      { enableScripts: true, localResourceRoots: [media], retainContextWhenHidden: true },
    );
    const { webview } = panel;
    latest = panel;
    panel.onDidDispose(() => {
      latest = undefined;
    });

    /** The page is waiting, so it gets a reply even if the work fails or is called off. */
    async function reply(work: Promise<object>): Promise<void> {
      const result = await work.catch((error) => ({ failure: messageOf(error) }));
      reviews.refresh(); // reading the history may have put rules in doubt
      if (panel === latest) {
        await webview.postMessage(result);
      }
    }

    async function decide(call: Call): Promise<object> {
      try {
        return { done: (await converse(server, call))?.message };
      } finally {
        if (panel === latest && panel.active) {
          panel.reveal(); // an input box has taken the keys
        }
      }
    }

    webview.onDidReceiveMessage((message: Message) => {
      if ("place" in message) {
        const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
        return attempt(() => showPlace(message.place, beside));
      }
      return reply("call" in message ? decide(message.call) : server.ask("walkthrough", { uri }));
    });
    webview.html = pageOf(webview, media);
  }

  return [command("learn", (uri?: unknown) => show(typeof uri === "string" ? uri : here()))];
}

function pageOf(webview: vscode.Webview, media: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${file("walkthrough.css")}">
</head>
<body>
<main><p class="note">Reading the rules and the history…</p></main>
<script nonce="${nonce}" src="${file("walkthrough.js")}"></script>
</body>
</html>`;
}
