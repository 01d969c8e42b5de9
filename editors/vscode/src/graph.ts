/** Building the graph, and showing its picture. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { here, openPage } from "./places";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { attempt, command, debounced, kindOf } from "./ui";

const REDRAW_PAUSE_MS = 500;
// The page brings its own content policy, which allows its one script and nothing from outside.
const WEBVIEW = {
  enableScripts: true,
  enableForms: false,
  localResourceRoots: [],
  retainContextWhenHidden: true,
};

export function registerGraph(server: Server, reviews: Reviews): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;
  const nonce = randomUUID();
  let shownUri: string | undefined;

  /** The server reports its own progress. */
  async function build(uri: string | undefined): Promise<string> {
    const { summary } = await server.ask("buildGraph", { uri, clustering: true });
    reviews.refresh();
    redraw();
    return summary;
  }

  /** The picture follows the store, so that it never shows a forgotten memory or another profile. */
  const redraw = debounced(REDRAW_PAUSE_MS, async () => {
    const [shown, uri] = [panel, shownUri];
    if (shown && server.state === "running") {
      const html = await draw(uri).catch(() => undefined);
      if (shown !== panel || uri !== shownUri) {
        return;
      }
      if (html === undefined) {
        shown.dispose();
      } else if (html !== shown.webview.html) {
        shown.webview.html = html;
      }
    }
  });

  async function draw(uri: string | undefined): Promise<string> {
    const ask = () => server.ask("graphPage", { uri, private: true, nonce });
    const page = await ask().catch((error) =>
      kindOf(error) === "NotFound" ? build(uri).then(ask) : Promise.reject(error),
    );
    return page.html;
  }

  async function show(uri: string | undefined): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: "Drawing the graph" };
    const html = await vscode.window.withProgress(progress, () => draw(uri));
    if (!panel) {
      const column = vscode.ViewColumn.Active;
      panel = vscode.window.createWebviewPanel("superclawd.graph", "Memory Graph", column, WEBVIEW);
      panel.onDidDispose(() => {
        panel = undefined;
      });
      panel.webview.onDidReceiveMessage((memory: { id: string; title: string }) =>
        attempt(() => openPage(shownUri, memory, { viewColumn: vscode.ViewColumn.Beside })),
      );
    }
    shownUri = uri;
    panel.webview.html = html;
    panel.reveal();
  }

  return [
    server.onDidChange(redraw),
    command("showGraph", () => show(here())),
    command("buildGraph", async () => {
      const uri = here();
      if (await vscode.window.showInformationMessage(await build(uri), "Show")) {
        await show(uri);
      }
    }),
  ];
}
