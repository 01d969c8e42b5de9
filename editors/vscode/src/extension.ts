import type * as vscode from "vscode";
import { conclude, registerActions } from "./actions";
import { registerComparison } from "./comparison";
import { registerGraph } from "./graph";
import { registerGuards } from "./guards";
import { registerHousekeeping } from "./housekeeping";
import { registerLensReminder } from "./lenses";
import { registerMarks } from "./marks";
import { registerMcp } from "./mcp";
import { registerPages } from "./pages";
import { registerRecall } from "./recall";
import { registerRemember } from "./remember";
import { Reviews } from "./reviews";
import { Server } from "./server";
import { registerStatus } from "./status";
import { registerTree } from "./tree";
import { registerWalkthrough } from "./walkthrough";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server();
  const reviews = new Reviews(server);
  context.subscriptions.push(
    server.log,
    ...reviews.listen(),
    ...registerPages(server, context.workspaceState, conclude),
    ...registerMarks(server, context.extensionUri),
    ...registerLensReminder(server),
    ...registerRecall(server),
    ...registerRemember(server),
    ...registerGuards(server),
    ...registerActions(server, context.extension.packageJSON),
    ...registerComparison(server),
    ...registerTree(server, reviews),
    ...registerStatus(server, reviews),
    ...registerGraph(server, reviews),
    ...registerWalkthrough(server, reviews, context.extensionUri),
    ...registerHousekeeping(server),
    ...registerMcp(),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
