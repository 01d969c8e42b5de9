/** Small things that every feature needs from the editor. */

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

const FLASH_MS = 4000;

/** Notifications make links of `[text](command:…)`, and labels make icons of `$(name)`. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return inert(error instanceof Error ? error.message : String(error));
}

/** The name of the server's reason for a refusal, such as "Conflict". */
export function kindOf(error: unknown): string | undefined {
  return error instanceof ResponseError ? error.data?.kind : undefined;
}

/** Runs something that the user asked for, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const isCancelled =
      error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
    if (!(isCancelled || error instanceof vscode.CancellationError)) {
      void vscode.window.showErrorMessage(`Superclawd: ${messageOf(error)}`);
    }
  }
}

/** The server's own commands are `superclawd.name`, so ours are `superclawd.ui.name`. */
export function command<A extends unknown[]>(
  name: string,
  work: (...args: A) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`superclawd.ui.${name}`, (...args: A) =>
    attempt(() => work(...args)),
  );
}

export function flash(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${inert(message)}`, FLASH_MS);
}

export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `superclawd.${name}`, value);
}

/** A function that runs `work` once calls to it have paused. */
export function debounced(milliseconds: number, work: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
