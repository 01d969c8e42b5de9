/** Building the graph, and showing its picture. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { here, openPage } from "./places";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { attempt, command, count, kindOf } from "./ui";

// The page brings its own content policy, which allows its one script and nothing from outside.
const WEBVIEW = {
  enableScripts: true,
  enableForms: false,
  localResourceRoots: [],
  retainContextWhenHidden: true,
};

export function registerGraph(server: Server, reviews: Reviews): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;
  let shownUri: string | undefined;

  /** The server reports its own progress. */
  async function build(uri: string | undefined): Promise<string> {
    const { nodes, clusters } = await server.ask("buildGraph", { uri, clustering: true });
    reviews.refresh();
    const entities = count(nodes, "entity", "entities");
    return `Graph built: ${entities} and ${count(clusters.length, "topic")}.`;
  }

  async function draw(uri: string | undefined): Promise<string> {
    const ask = () => server.ask("graphPage", { uri, private: true, nonce: randomUUID() });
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
    command("showGraph", () => show(here())),
    command("buildGraph", async () => {
      const uri = here();
      if (await vscode.window.showInformationMessage(await build(uri), "Show")) {
        await show(uri);
      }
    }),
  ];
}
