/** What a person can do to a memory, from its row or from its open page. */

import * as vscode from "vscode";
import { saveQuietly } from "./pages";
import { goTo, memoryOf, openPageOf, PAGE_SCHEME } from "./places";
import type { Action, Row, Subject } from "./protocol";
import type { Server } from "./server";
import { command, flash, inert, setContext } from "./ui";

/** Gives what to report, or nothing when the user backed out. */
type Deed = (server: Server, subject: Subject) => Promise<string | undefined>;

const TIERS = [
  { label: "team", description: "every repository of the workspace" },
  { label: "repo", description: "this repository" },
  { label: "agent", description: "whoever runs a named agent" },
  { label: "private", description: "only you" },
];

type Heading = { uri: string; group: { id: string; count: number } };

const DEEDS: Record<Action, Deed> = {
  confirm,
  detach: byId("detach", "Detached"),
  approve: (server, { uri, row }) => approve(server, uri, [row]).then(() => "Approved"),
  decline: (server, { uri, row }) =>
    server.ask("decline", { uri, ids: [row.id] }).then(() => "Not shared"),
  restore: byId("restore", "Restored"),
  lock: byId("lock", "Locked"),
  unlock: byId("unlock", "Unlocked"),
  resolve,
  move,
  retire,
  forget,
};

/** The manifest's menus match against this. */
export function contextOf(row: Row): string {
  return [...row.actions, row.place ? "goToCode" : ""].join(" ");
}

export function registerActions(server: Server): vscode.Disposable[] {
  async function openMemory(page = vscode.window.activeTextEditor?.document.uri) {
    if (page?.scheme !== PAGE_SCHEME) {
      return undefined;
    }
    const { uri, id } = memoryOf(page);
    const [row] = (await server.ask("rows", { uri, ids: [id] })).rows;
    return row && { uri, row };
  }

  async function updateMenus(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const subject = await openMemory().catch(() => undefined);
    if (editor === vscode.window.activeTextEditor) {
      setContext("pageActions", subject ? contextOf(subject.row) : "");
    }
  }

  /** A row's command gets that row, and the whole selection if it is part of one. */
  async function subjectsOf(given?: Subject | vscode.Uri, selection?: unknown): Promise<Subject[]> {
    if (!given || !("row" in given)) {
      const subject = await openMemory(given);
      return subject ? [subject] : [];
    }
    const rows = (Array.isArray(selection) ? selection : [given]).filter((node) => "row" in node);
    return [...new Map(rows.map((each) => [each.row.id, each])).values()];
  }

  async function doToAll(action: Action, subjects: Subject[]): Promise<void> {
    const able = subjects.filter(({ row }) => row.actions.includes(action));
    for (const [before, subject] of able.entries()) {
      const done = await DEEDS[action](server, subject);
      if (!done) {
        return;
      }
      flash(before ? `${done}: ${before + 1} memories` : done);
    }
  }

  return [
    server.onDidChange(updateMenus),
    vscode.window.onDidChangeActiveTextEditor(updateMenus),
    command("goToCode", async (given?: Subject | vscode.Uri) => {
      const [subject] = await subjectsOf(given);
      return subject && goTo(subject, { viewColumn: vscode.ViewColumn.One });
    }),
    ...(Object.keys(DEEDS) as Action[]).map((action) =>
      command(action, async (given?: Subject | Heading | vscode.Uri, selection?: unknown) =>
        given && "group" in given
          ? approveGroup(server, given)
          : doToAll(action, await subjectsOf(given, selection)),
      ),
    ),
  ];
}

/** The only action on a group's heading. It also covers the rows that are not listed yet. */
async function approveGroup(server: Server, { uri, group }: Heading): Promise<void> {
  const { rows } = await server.ask("reviewGroup", { uri, group: group.id, limit: group.count });
  const question = `Share all that wait for approval (${rows.length})?`;
  if (await vscode.window.showInformationMessage(question, { modal: true }, "Share")) {
    await approve(server, uri, rows);
    flash(`Approved: ${rows.length}`);
  }
}

function byId(name: "lock" | "unlock" | "restore" | "detach", done: string): Deed {
  return (server, { uri, row }) => server.ask(name, { uri, id: row.id }).then(() => done);
}

/** The server refuses if one of them has changed since it was shown. */
async function approve(server: Server, uri: Subject["uri"], rows: Subject["row"][]): Promise<void> {
  const revisions = Object.fromEntries(rows.map((row) => [row.id, row.revision]));
  await server.ask("approve", { uri, ids: Object.keys(revisions), revisions });
}

/** Unsaved words on its page are saved first, as they are what is being confirmed. */
async function confirm(server: Server, { uri, row }: Subject): Promise<string | undefined> {
  const page = openPageOf(row.id);
  const isEdited = page?.isDirty;
  // Saved in any case: a page that was typed in during its last save is wrongly said to be clean.
  if (!page || (await saveQuietly(page))) {
    await server.ask("confirm", { uri, ids: [row.id] });
    return isEdited ? "Saved and confirmed" : "Confirmed";
  }
}

async function resolve(server: Server, { uri, row }: Subject): Promise<string | undefined> {
  const versions = row.versions.map(({ text, by }, take) => ({
    label: inert(text),
    detail: inert(by),
    take: take || undefined,
  }));
  const chosen = await vscode.window.showQuickPick(versions, { title: "Keep which text?" });
  if (chosen) {
    await server.ask("resolve", { uri, id: row.id, take: chosen.take });
    return "Resolved";
  }
}

async function move(server: Server, { uri, row }: Subject): Promise<string | undefined> {
  const others = TIERS.filter(({ label }) => label !== row.tier);
  const tier = (await vscode.window.showQuickPick(others, { title: "Move to which tier?" }))?.label;
  const agent =
    tier === "agent" ? await vscode.window.showInputBox({ title: "The agent's name" }) : undefined;
  if (tier && (agent || tier !== "agent")) {
    const { notice } = await server.ask("edit", { uri, id: row.id, tier, agent });
    if (notice) {
      void vscode.window.showInformationMessage(inert(notice));
    }
    return `${notice ? "Copied" : "Moved"} to ${tier}`;
  }
}

async function retire(server: Server, { uri, row }: Subject): Promise<string | undefined> {
  const reason = await vscode.window.showInputBox({
    title: "Retire this memory",
    placeHolder: "Why? (optional)",
  });
  if (reason !== undefined) {
    await server.ask("retire", { uri, id: row.id, reason });
    return "Retired";
  }
}

async function forget(server: Server, { uri, row }: Subject): Promise<string | undefined> {
  const { warning } = await server.ask("forgetWarning", { uri, id: row.id });
  const options = { modal: true, detail: warning ?? "It is erased for good, with its history." };
  if (await vscode.window.showWarningMessage(`Forget “${inert(row.title)}”?`, options, "Forget")) {
    await server.ask("forget", { uri, id: row.id, revision: row.revision });
    return "Forgotten";
  }
}
