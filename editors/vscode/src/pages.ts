/** Memories as Markdown files. Saving one updates the memory. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { memoryOf, openPage, PAGE_SCHEME, tabsOf } from "./places";
import type { Page } from "./protocol";
import type { Server } from "./server";
import { attempt, inert, kindOf, messageOf } from "./ui";

const HEADER_COMMENTS = /(?<=^---\n(?:\w.*\n)*)(?:#.*\n)+/;

/** The "file". It stands still while the page has unsaved edits. */
interface Copy {
  text: string;
  /** The same page as the server spells it. */
  stored: string;
  mtime: number;
}

/** One stretch of editing a page, whose saves are one step in the memory's history. */
interface Sitting {
  name: string;
  /** With auto-save, a message would otherwise come back at every pause. */
  said: Set<string>;
}

const beingConfirmed = new Set<string>();

/** Saves a page that is about to be confirmed, without offering to confirm it. */
export async function saveQuietly(page: vscode.TextDocument): Promise<boolean> {
  beingConfirmed.add(`${page.uri}`);
  try {
    return (await page.save()) || !page.isDirty;
  } finally {
    beingConfirmed.delete(`${page.uri}`);
  }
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
  private readonly sittings = new Map<string, Sitting>();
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
      await this.settleConflict(uri, text, messageOf(error));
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
        await vscode.window.tabGroups.close(tabsOf(uri));
      }
    }
  }

  drop(uri: vscode.Uri): void {
    this.copies.delete(uri.toString());
    this.bases.delete(uri.toString());
    this.sittings.delete(uri.toString());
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
    const sitting = this.sittings.get(uri.toString()) ?? { name: randomUUID(), said: new Set() };
    this.sittings.set(uri.toString(), sitting);
    const memory = memoryOf(uri);
    const page = await this.server.ask("writePage", {
      ...memory,
      text,
      base,
      sitting: sitting.name,
    });
    const isCopy = page.id !== memory.id && !!page.notice;
    const stored = wasCurrent && !page.redactions && !isCopy ? page.text : text;
    this.keep(uri, text, stored);
    this.bases.set(uri.toString(), stored);
    if (page.redactions) {
      void vscode.window.showWarningMessage("Saved, with a secret taken out.");
    }
    void attempt(() => (isCopy ? switchToCopy(uri, page) : offerNextStep(uri, page, sitting)));
  }

  private async settleConflict(uri: vscode.Uri, text: string, reason: string): Promise<void> {
    const theirs = await this.fetch(uri);
    const choice = await vscode.window.showWarningMessage(
      `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`,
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

/** A move made a copy. What is typed next belongs there, and not in the memory that is shared. */
async function switchToCopy(uri: vscode.Uri, copy: Page): Promise<void> {
  await openPage(memoryOf(uri).uri, copy, { preview: false });
  void vscode.window.showInformationMessage(inert(copy.notice ?? ""));
}

async function offerNextStep(uri: vscode.Uri, page: Page, { said }: Sitting): Promise<void> {
  const isStale = page.needs_confirming && !beingConfirmed.has(`${uri}`);
  const [message, button, action] = page.notice
    ? [`Saved. ${inert(page.notice)}`, "Restore", "restore"]
    : ["Saved. It is stale until you confirm it.", "Confirm", "confirm"];
  if ((page.notice || isStale) && !said.has(message)) {
    said.add(message);
    if (await vscode.window.showInformationMessage(message, button)) {
      await vscode.commands.executeCommand(`superclawd.ui.${action}`, uri);
    }
  }
}
