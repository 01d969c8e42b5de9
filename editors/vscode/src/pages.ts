/** Memories as Markdown files. Saving one updates the memory. */

import { createHash, randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { memoryOf, openPageOf, PAGE_SCHEME, pageTabs } from "./places";
import type { Outcome } from "./protocol";
import type { Server } from "./server";
import { attempt, kindOf, messageOf } from "./ui";

const HEADER_COMMENTS = /(?<=^---\n(?:\w.*\n)*)(?:#.*\n)+/;
const AGENT_LINE = /(?<=^---\n(?:\w.*\n)*)agent: *\S.*\n/;
const AFTER_OWN_MESSAGE_MS = 300;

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

const savedForAction = new Set<string>();

type Conclude = (server: Server, uri: string | undefined, outcome: Outcome) => Promise<void>;

/**
 * Saves these memories' pages for an action, without offering a next step.
 * Gives "saved" if one had edits, "" if none had, and nothing if a save failed.
 */
export async function savePages(ids: string[]): Promise<string | undefined> {
  const pages = ids.flatMap((id) => openPageOf(id) ?? []);
  const isEdited = pages.some((page) => page.isDirty);
  for (const page of pages) {
    savedForAction.add(`${page.uri}`);
    // Saved in any case: a page that was typed in during its last save is wrongly said to be clean.
    const isSaved = (await page.save()) || !page.isDirty;
    savedForAction.delete(`${page.uri}`);
    if (!isSaved) {
      return undefined;
    }
  }
  return isEdited ? "saved" : "";
}

/** Closes these memories' tabs, and drops their unsaved edits. */
export async function closePages(ids: string[]): Promise<void> {
  for (const page of ids.flatMap((id) => openPageOf(id) ?? [])) {
    if (page.isDirty) {
      await vscode.window.showTextDocument(page);
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
  }
  for (const id of ids) {
    const tabs = pageTabs().flatMap((each) => (each.id === id ? each.tab : []));
    // It fails if the change in the store has closed them first.
    await vscode.window.tabGroups.close(tabs).then(undefined, () => undefined);
  }
}

export function registerPages(
  server: Server,
  state: vscode.Memento,
  conclude: Conclude,
): vscode.Disposable[] {
  const pages = new Pages(server, state, conclude);
  return [
    vscode.workspace.registerFileSystemProvider(PAGE_SCHEME, pages, { isCaseSensitive: true }),
    vscode.workspace.onDidOpenTextDocument((document) => pages.follow(document)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => pages.drop(uri)),
    // After a revert, the page may be behind the store.
    vscode.workspace.onDidChangeTextDocument(({ document }) => pages.follow(document)),
    server.onDidChange(() => vscode.workspace.textDocuments.map((each) => pages.follow(each))),
    server.onDidChange(() => server.state === "running" && closeOrphans(server)),
  ];
}

/** Closes the pages of memories that are gone, but not one that holds unsaved typing. */
async function closeOrphans(server: Server): Promise<void> {
  for (const { uri, id } of pageTabs()) {
    const error = await server.ask("readPage", { uri, id }).catch((error) => error);
    if (kindOf(error) === "NotFound" && !openPageOf(id)?.isDirty) {
      await closePages([id]);
    }
  }
}

class Pages implements vscode.FileSystemProvider {
  private readonly copies = new Map<string, Copy>();
  /** What the editor last read or saved. */
  private readonly bases = new Map<string, string>();
  private readonly sittings = new Map<string, Sitting>();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
    private readonly conclude: Conclude,
  ) {}

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (uri.path === "/") {
      return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    }
    const { mtime } = await this.copyOf(uri);
    const permissions = uri.fragment ? vscode.FilePermission.Readonly : undefined;
    // With a constant size, VS Code leaves it to the server to find conflicts.
    return { type: vscode.FileType.File, ctime: 0, mtime, size: 0, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { text, stored } = await this.copyOf(uri);
    if (!uri.fragment) {
      this.setBase(uri, stored);
    }
    return Buffer.from(text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const text = Buffer.from(content).toString();
    try {
      await this.save(uri, text, await this.baseOf(uri));
    } catch (error) {
      if (kindOf(error) !== "Conflict") {
        // VS Code's own message puts the reason after a long URI, so ours goes on top of it.
        const reason = `Not saved: ${messageOf(error)}`;
        setTimeout(() => vscode.window.showErrorMessage(reason), AFTER_OWN_MESSAGE_MS);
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
    const page = await this.server.ask("readPage", memoryOf(uri)).catch(() => undefined);
    if (page && !document.isDirty && before === this.copies.get(uri.toString())) {
      const shown = before ? broughtUpTo(page.text, before) : page.text;
      if (shown !== before?.text) {
        this.keep(uri, shown, page.text);
        this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      }
    }
  }

  drop(uri: vscode.Uri): void {
    this.copies.delete(uri.toString());
    if (this.bases.delete(uri.toString())) {
      void this.state.update(memoryOf(uri).id, undefined);
    }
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
    const isCopy = page.id !== memory.id && page.outcome.is_notable;
    const stored = wasCurrent && !page.redactions && !isCopy ? page.text : text;
    this.keep(uri, text, stored);
    this.setBase(uri, stored);
    const { outcome } = page;
    const isNews = outcome.is_notable && !sitting.said.has(outcome.message);
    if (page.redactions || isCopy || (isNews && !savedForAction.has(`${uri}`))) {
      sitting.said.add(outcome.message);
      // After a move that made a copy, what is typed next belongs there.
      const pages = isCopy ? [page.id] : [];
      void attempt(() => this.conclude(this.server, memory.uri, { ...outcome, pages }));
    }
  }

  private setBase(uri: vscode.Uri, base: string): void {
    this.bases.set(uri.toString(), base);
    void this.state.update(memoryOf(uri).id, digestOf(base));
  }

  /** Edits from before a reload have lost their base. It is the stored page, if that is unchanged. */
  private async baseOf(uri: vscode.Uri): Promise<string> {
    const base = this.bases.get(uri.toString());
    if (base !== undefined) {
      return base;
    }
    const stored = await this.fetch(uri);
    return this.state.get(memoryOf(uri).id) === digestOf(stored) ? stored : "";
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
 * just typed, so while the memory is the same only the header's comments are taken, and an
 * `agent:` line goes with its tier.
 */
function broughtUpTo(latest: string, copy: Copy): string {
  const isSame = latest.replace(HEADER_COMMENTS, "") === copy.stored.replace(HEADER_COMMENTS, "");
  const comments = latest.match(HEADER_COMMENTS)?.[0] ?? "";
  const typed = AGENT_LINE.test(latest) ? copy.text : copy.text.replace(AGENT_LINE, "");
  return isSame ? typed.replace(HEADER_COMMENTS, () => comments) : latest;
}

/** It outlasts a reload in place of the page, so that no memory's text is kept in the editor. */
function digestOf(page: string): string {
  return createHash("sha256").update(page.replace(HEADER_COMMENTS, "")).digest("hex");
}
