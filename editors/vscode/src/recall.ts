/** Recall as one types, and choosing among a lens's memories. */

import * as vscode from "vscode";
import { goTo, here, openPage } from "./places";
import type { Row } from "./protocol";
import { type Item, itemOf, pickRow } from "./rows";
import type { Server } from "./server";
import { attempt, command, debounced } from "./ui";

const TYPING_PAUSE_MS = 60;
const EDIT = { iconPath: new vscode.ThemeIcon("edit"), tooltip: "Open the memory" };

export function registerRecall(server: Server): vscode.Disposable[] {
  server.takeOver("open", async ({ uri, ids }: { uri: string; ids: string[] }) => {
    const { rows } = await server.ask("rows", { uri, ids });
    const chosen = rows.length > 1 ? await pickRow(rows, "Open which memory?") : rows[0];
    if (chosen) {
      await openPage(uri, chosen, { viewColumn: vscode.ViewColumn.Beside });
    }
  });
  return [command("recall", () => new Recall(server).show())];
}

class Recall {
  private readonly picker = vscode.window.createQuickPick<Item>();
  private readonly uri = here();
  private readonly origin = vscode.window.activeTextEditor;
  private readonly selection = this.origin?.selection;
  private readonly scrolledTo = this.origin?.visibleRanges[0];
  private readonly tabs = new Set(vscode.window.tabGroups.activeTabGroup.tabs);
  private answered: string | undefined;
  private previewed: Promise<void> | undefined;
  private isOver = false;

  constructor(private readonly server: Server) {}

  async show(): Promise<void> {
    const { picker } = this;
    picker.placeholder = "Recall: ask in your own words";
    // The server has ranked them. This property works, but is missing from the API's types.
    Object.assign(picker, { sortByLabel: false });
    picker.onDidChangeValue(debounced(TYPING_PAUSE_MS, () => attempt(() => this.search())));
    picker.onDidChangeActive(([item]) => item && this.preview(item.row));
    picker.onDidAccept(() => attempt(() => this.accept()));
    picker.onDidTriggerItemButton(({ item }) => attempt(() => this.choose(item.row, true)));
    picker.onDidHide(() => attempt(() => this.cancel()));
    picker.show();
    await this.search().catch((error) => {
      picker.hide();
      throw error;
    });
  }

  private async search(): Promise<void> {
    const { picker, uri } = this;
    const query = picker.value;
    picker.busy = true;
    const { rows, note } = await this.server.ask("search", { uri, query });
    if (query === picker.value && !this.isOver) {
      picker.busy = false;
      if (query !== this.answered) {
        this.answered = query;
        picker.title = note ?? undefined;
        picker.items = rows.map((row) => ({ ...itemOf(row), alwaysShow: true, buttons: [EDIT] }));
      }
    }
  }

  /** Until the user types or moves, the editor stays as it was. */
  private preview(row: Row): void {
    if (!this.isOver && (this.answered || this.previewed || row !== this.picker.items[0]?.row)) {
      const options = { preview: true, preserveFocus: true };
      this.previewed = goTo({ uri: this.uri, row }, options).catch(() => undefined);
    }
  }

  private async accept(): Promise<void> {
    let item = this.picker.activeItems[0];
    // A quick Enter must not pick from the answer to an earlier question.
    if (this.answered !== this.picker.value) {
      await this.search();
      item = this.picker.items[0];
    }
    if (item) {
      await this.choose(item.row, false);
    }
  }

  private async choose(row: Row, asPage: boolean): Promise<void> {
    const { uri } = this;
    await this.end();
    await (asPage ? openPage(uri, row) : goTo({ uri, row }));
    await this.server.ask("getMemories", { uri, ids: [row.id] }); // choosing one counts as use
  }

  private async cancel(): Promise<void> {
    if (this.isOver) {
      return;
    }
    await this.end();
    if (this.previewed) {
      const { tabs } = vscode.window.tabGroups.activeTabGroup;
      await vscode.window.tabGroups.close(
        tabs.filter((tab) => tab.isPreview && !this.tabs.has(tab)),
      );
      await this.returnToOrigin();
    }
  }

  /** VS Code restores the scroll position itself, unless a preview was in the same file. */
  private async returnToOrigin(): Promise<void> {
    const { origin, selection, scrolledTo } = this;
    if (origin && selection && scrolledTo) {
      const editor = await vscode.window.showTextDocument(origin.document);
      editor.selection = selection;
      if (editor.visibleRanges[0]?.start.line !== scrolledTo.start.line) {
        const middle = Math.round((scrolledTo.start.line + scrolledTo.end.line) / 2);
        const { InCenter } = vscode.TextEditorRevealType;
        editor.revealRange(new vscode.Range(middle, 0, middle, 0), InCenter);
      }
    }
  }

  private async end(): Promise<void> {
    this.isOver = true;
    this.picker.dispose();
    await this.previewed;
  }
}
