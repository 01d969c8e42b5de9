/** Offering the MCP server to Copilot. */

import * as vscode from "vscode";
import { findCommandLine } from "./program";

export function registerMcp(): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  return [
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("superclawd") && changed.fire(),
    ),
    vscode.lm.registerMcpServerDefinitionProvider("superclawd", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: definitions,
    }),
  ];
}

/** One for each folder, as an MCP server serves one repository. */
function definitions(): vscode.McpStdioServerDefinition[] {
  const program = findCommandLine();
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!program || !vscode.workspace.getConfiguration("superclawd").get("registerMcpServer")) {
    return [];
  }
  return folders.map((folder) => {
    const label = folders.length > 1 ? `superclawd (${folder.name})` : "superclawd";
    const args = ["mcp", folder.uri.fsPath, "--client", "copilot"];
    return new vscode.McpStdioServerDefinition(label, program, args);
  });
}
