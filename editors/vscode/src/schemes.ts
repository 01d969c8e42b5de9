import type * as vscode from "vscode";

/** The documents that the server knows: files, and the cells of notebooks. */
export const SERVED = [{ scheme: "file" }, { scheme: "vscode-notebook-cell" }];

export function isServed(uri: vscode.Uri): boolean {
  return SERVED.some(({ scheme }) => scheme === uri.scheme);
}
