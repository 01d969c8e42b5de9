/** Building the graph, and showing its picture. */

import * as vscode from "vscode";
import { here } from "./places";
import type { Server } from "./server";
import { command, count } from "./ui";

export function registerGraph(server: Server): vscode.Disposable[] {
  let panel: vscode.WebviewPanel | undefined;

  async function show(uri: string | undefined): Promise<void> {
    const { html } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Drawing the graph" },
      () => server.ask("graphPage", { uri, private: true }),
    );
    if (!panel) {
      // The page brings its own content policy, which allows its one script and no network.
      panel = vscode.window.createWebviewPanel(
        "superclawd.graph",
        "Memory Graph",
        vscode.ViewColumn.Active,
        {
          enableScripts: true,
          enableForms: false,
          localResourceRoots: [],
          retainContextWhenHidden: true,
        },
      );
      panel.onDidDispose(() => {
        panel = undefined;
      });
    }
    panel.webview.html = html;
    panel.reveal();
  }

  async function build(uri: string | undefined): Promise<void> {
    // The server reports its own progress.
    const { nodes, edges, clusters } = await server.ask("buildGraph", { uri, clustering: true });
    const sizes = [
      count(nodes, "entity", "entities"),
      count(edges, "link"),
      count(clusters.length, "topic"),
    ];
    if (await vscode.window.showInformationMessage(`Graph built: ${sizes.join(", ")}.`, "Show")) {
      await show(uri);
    }
  }

  return [command("showGraph", () => show(here())), command("buildGraph", () => build(here()))];
}
