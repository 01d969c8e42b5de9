/** Which repository the user is in, and where a row leads. */

import * as vscode from "vscode";
import type { Place, Subject } from "./protocol";
import { isServed } from "./schemes";
import type { Server } from "./server";

export const PAGE_SCHEME = "superclawd";

const NAME_CHARS = 32;
const HEADER = /^---\n(?:.*\n)*?---\n+/;

/** The file name is only the tab's label; the query says which memory it is. */
export function pageUri(uri: string | undefined, id: string, title: string): vscode.Uri {
  const letters = [...title.replace(/[\\/]/g, " ")];
  const start = letters.slice(0, NAME_CHARS).join("");
  const name = letters.length > NAME_CHARS ? start.replace(/ \S*$/, "") : start;
  return vscode.Uri.from({
    scheme: PAGE_SCHEME,
    path: `/${name.replace(/[\s.,:;]+$/, "") || id}.md`,
    query: new URLSearchParams({ id, uri: uri ?? "" }).toString(),
  });
}

export function memoryOf(page: vscode.Uri): { uri: string | undefined; id: string } {
  const query = new URLSearchParams(page.query);
  return { uri: query.get("uri") || undefined, id: query.get("id") ?? "" };
}

let latestInWorkspace: string | undefined;

/**
 * The active file, or while a tab such as the graph has focus, the workspace's latest one.
 * Undefined leaves it to the server, which takes the first folder.
 */
export function here(): string | undefined {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === PAGE_SCHEME) {
    return memoryOf(active).uri;
  }
  if (!active || !isServed(active)) {
    return latestInWorkspace;
  }
  if (vscode.workspace.getWorkspaceFolder(active)) {
    latestInWorkspace = active.toString();
  }
  return active.toString();
}

export function openPageOf(id: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ uri }) => uri.scheme === PAGE_SCHEME && !uri.fragment && memoryOf(uri).id === id,
  );
}

export async function openPage(
  uri: string | undefined,
  memory: { id: string; title: string },
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const page =
    openPageOf(memory.id) ??
    (await vscode.workspace.openTextDocument(pageUri(uri, memory.id, memory.title)));
  const selection = pageTabs().some((each) => each.id === memory.id)
    ? undefined
    : startOfText(page);
  await vscode.window.showTextDocument(page, { selection, ...options });
}

/** One page opens where `options` say, and several side by side. */
export async function openPages(
  server: Server,
  uri: string | undefined,
  ids: string[],
  options: vscode.TextDocumentShowOptions,
): Promise<void> {
  for (const [index, id] of ids.entries()) {
    // Fixed columns, or each comparison would open one further to the right.
    const viewColumn = ids.length > 1 ? vscode.ViewColumn.One + index : options.viewColumn;
    await openPage(uri, await server.ask("readPage", { uri, id }), { ...options, viewColumn });
  }
}

/** The tabs that show a memory, in the background and in comparisons too. */
export function pageTabs(): { tab: vscode.Tab; uri: string | undefined; id: string }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => {
      const { input } = tab;
      const isDiff = input instanceof vscode.TabInputTextDiff;
      const page = isDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
      return page && page.scheme === PAGE_SCHEME ? [{ tab, ...memoryOf(page) }] : [];
    });
}

export function startOfText(page: vscode.TextDocument): vscode.Range {
  const start = page.positionAt(page.getText().match(HEADER)?.[0].length ?? 0);
  return new vscode.Range(start, start);
}

/** To its code, or to the memory itself when it has none. */
export async function goTo(
  { uri, row }: Subject,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  if (!row.place) {
    return openPage(uri, row, options);
  }
  await showPlace(row.place, options);
}

export async function showPlace(
  { uri, line }: Place,
  options: vscode.TextDocumentShowOptions,
): Promise<void> {
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { ...options, selection });
}
