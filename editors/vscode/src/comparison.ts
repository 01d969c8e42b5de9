/** Approving or declining the proposal that is on the screen, from its page or the one beside it. */

import * as vscode from "vscode";
import { actOn } from "./actions";
import { memoryOf, PAGE_SCHEME, startOfText } from "./places";
import type { Subject } from "./protocol";
import type { Server } from "./server";
import { command, setContext } from "./ui";

const LABELS = ["Proposal · Alt+Y approves · Alt+D declines", "The lesson that it is about"];

export function registerComparison(server: Server): vscode.Disposable[] {
  const color = new vscode.ThemeColor("editorInfo.foreground");
  const label = vscode.window.createTextEditorDecorationType({ after: { color } });
  let shown: Subject[] = [];
  let round = 0;

  async function update(): Promise<void> {
    const mine = ++round;
    const found = await visibleProposals(server).catch(() => []);
    if (mine === round) {
      // With two, a key could decide the one that was not meant.
      shown = found.length === 1 ? found : [];
      mark(shown[0]?.row.pages ?? []);
    }
  }

  /** Labels the two pages, and turns on their keys and buttons. */
  function mark(ids: string[]): void {
    const compared = [];
    for (const editor of pageEditors()) {
      const { document } = editor;
      const contentText = LABELS[ids.indexOf(memoryOf(document.uri).id)];
      // Just above the text, as a long header scrolls its own start out of view.
      const { range } = document.lineAt(Math.max(startOfText(document).start.line - 1, 0));
      const above = { range, renderOptions: { after: { contentText } } };
      editor.setDecorations(label, contentText ? [above] : []);
      if (contentText) {
        compared.push(document.uri.path);
      }
    }
    setContext("compared", compared);
    setContext("isComparing", compared.length > 0);
  }

  const decide = (action: string) => actOn(server, shown, { action });
  return [
    label,
    server.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      shown = [];
      return update();
    }),
    command("approveProposal", () => decide("approve")),
    command("declineProposal", () => decide("decline")),
  ];
}

function pageEditors(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    (each) => each.document.uri.scheme === PAGE_SCHEME,
  );
}

async function visibleProposals(server: Server): Promise<Subject[]> {
  const found = new Map<string, Subject>();
  for (const { document } of pageEditors()) {
    const { uri, id } = memoryOf(document.uri);
    const [row] = (await server.ask("rows", { uri, ids: [id] })).rows;
    if (row?.is_proposal) {
      found.set(id, { uri, row });
    }
  }
  return [...found.values()];
}
