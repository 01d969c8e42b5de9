/** Memories as Markdown files. Saving one updates the memory. */

import * as vscode from "vscode";
import { memoryOf, PAGE_SCHEME } from "./places";
import type { Server } from "./server";
import { kindOf, messageOf } from "./ui";

const HEADER_COMMENTS = /(?<=^---\n(?:\w.*\n)*)(?:#.*\n)+/;

/** The "file". It stands still while the page has unsaved edits. */
interface Copy {
  text: string;
  /** The same page as the server spells it. */
  stored: string;
  mtime: number;
}

export function registerPages(server: Server): vscode.Disposable[] {
  const pages = new Pages(server);
  return [
    vscode.workspace.registerFileSystemProvider(PAGE_SCHEME, pages, { isCaseSensitive: true }),
    vscode.workspace.onDidOpenTextDocument((document) => pages.follow(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => pages.drop(uri)),
    // After a revert, the page may be behind the store.
    vscode.workspace.onDidChangeTextDocument(({ document }) => pages.follow(document)),
    server.onDidChange(() => vscode.workspace.textDocuments.map((each) => pages.follow(each))),
  ];
}

class Pages implements vscode.FileSystemProvider {
  private readonly copies = new Map<string, Copy>();
  /** What the editor last read or saved. */
  private readonly bases = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly server: Server) {}

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (uri.path === "/") {
      return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    }
    const { text, mtime } = await this.copyOf(uri);
    const permissions = uri.fragment ? vscode.FilePermission.Readonly : undefined;
    const size = Buffer.byteLength(text);
    return { type: vscode.FileType.File, ctime: 0, mtime, size, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { text, stored } = await this.copyOf(uri);
    this.bases.set(uri.toString(), stored);
    return Buffer.from(text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const text = Buffer.from(content).toString();
    try {
      // Unsaved edits from before a reload have no base, and so the user is asked.
      await this.save(uri, text, this.bases.get(uri.toString()) ?? "");
    } catch (error) {
      if (kindOf(error) !== "Conflict") {
        throw vscode.FileSystemError.Unavailable(messageOf(error));
      }
      await this.settleConflict(uri, text);
    }
  }

  /** Brings a page that has no unsaved edits up to date. */
  async follow(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (uri.scheme !== PAGE_SCHEME || document.isDirty || this.server.state !== "running") {
      return;
    }
    const before = this.copies.get(uri.toString());
    try {
      const { text } = await this.server.ask("readPage", memoryOf(uri));
      const shown = before ? broughtUpTo(text, before) : text;
      const isUntouched = !document.isDirty && before === this.copies.get(uri.toString());
      if (isUntouched && shown !== before?.text) {
        this.keep(uri, shown, text);
        this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      }
    } catch (error) {
      if (kindOf(error) === "NotFound" && !document.isDirty) {
        await closeTabs(uri);
      }
    }
  }

  drop(uri: vscode.Uri): void {
    this.copies.delete(uri.toString());
    this.bases.delete(uri.toString());
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory(): void {}

  delete(): never {
    throw vscode.FileSystemError.NoPermissions("To erase a memory, use Forget.");
  }

  rename(): never {
    throw vscode.FileSystemError.NoPermissions("To rename a memory, edit its title.");
  }

  private async fetch(uri: vscode.Uri): Promise<string> {
    try {
      return (await this.server.ask("readPage", memoryOf(uri))).text;
    } catch (error) {
      const { FileNotFound, Unavailable } = vscode.FileSystemError;
      throw kindOf(error) === "NotFound" ? FileNotFound(uri) : Unavailable(messageOf(error));
    }
  }

  private async copyOf(uri: vscode.Uri): Promise<Copy> {
    const text = this.copies.get(uri.toString())?.text ?? (await this.fetch(uri));
    return this.copies.get(uri.toString()) ?? this.keep(uri, text);
  }

  private keep(uri: vscode.Uri, text: string, stored = text): Copy {
    const copy = { text, stored, mtime: Date.now() };
    this.copies.set(uri.toString(), copy);
    return copy;
  }

  private async save(uri: vscode.Uri, text: string, base: string): Promise<void> {
    const wasCurrent = (await this.fetch(uri)) === base;
    const page = await this.server.ask("writePage", { ...memoryOf(uri), text, base });
    const stored = wasCurrent && !page.redactions ? page.text : text;
    this.keep(uri, text, stored);
    this.bases.set(uri.toString(), stored);
    if (page.redactions) {
      void vscode.window.showWarningMessage("Saved, with a secret taken out.");
    }
  }

  private async settleConflict(uri: vscode.Uri, text: string): Promise<void> {
    const theirs = await this.fetch(uri);
    const choice = await vscode.window.showWarningMessage(
      "This memory was changed elsewhere since you opened it.",
      { modal: true, detail: "Your edit has not been saved." },
      "Compare",
      "Overwrite",
    );
    if (choice === "Overwrite") {
      return this.save(uri, text, theirs);
    }
    if (choice === "Compare") {
      const saved = uri.with({ fragment: "saved" });
      void vscode.commands.executeCommand("vscode.diff", saved, uri, "Saved elsewhere ↔ Yours");
    }
    throw vscode.FileSystemError.Unavailable("it was changed elsewhere");
  }
}

/**
 * The server trims and tidies what it saves. With auto-save, taking its spelling would undo a space
 * just typed, so while the memory is the same only the header's comments are taken.
 */
function broughtUpTo(latest: string, copy: Copy): string {
  const isSame = latest.replace(HEADER_COMMENTS, "") === copy.stored.replace(HEADER_COMMENTS, "");
  const comments = latest.match(HEADER_COMMENTS)?.[0] ?? "";
  return isSame ? copy.text.replace(HEADER_COMMENTS, () => comments) : latest;
}

async function closeTabs(uri: vscode.Uri): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && `${input.uri}` === `${uri}`);
  await vscode.window.tabGroups.close(tabs);
}
