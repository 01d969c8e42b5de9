/** Running the server's actions: it says what to ask and what came of it, and this draws that. */

import * as vscode from "vscode";
import { closePages, savePages } from "./pages";
import { goTo, here, memoryOf, openPageOf, openPages, PAGE_SCHEME } from "./places";
import type { Call, Outcome, Question, Row, Subject } from "./protocol";
import type { Server } from "./server";
import { attempt, command, flash, inert, setContext } from "./ui";

type Given = Subject | { uri: string; group: { id: string } } | vscode.Uri | undefined;
type Manifest = { contributes: { menus: Record<string, { command: string }[]> } };

/** The text of an answer that was refused, by its question, so that it need not be typed again. */
const refused = new Map<string, string>();

export async function act(server: Server, call: Call): Promise<void> {
  const outcome = await converse(server, call);
  return outcome && conclude(server, call.uri, outcome);
}

/** Asks an action's questions. Gives its outcome, or nothing if the user backs out. */
export async function converse(server: Server, call: Call): Promise<Outcome | undefined> {
  let reply = await server.ask("act", call);
  while ("question" in reply) {
    const { question, call: next } = reply;
    const answer = await answerTo(question, next);
    if (answer === undefined) {
      return;
    }
    refused.set(question.detail, answer);
    reply = await server.ask("act", { ...next, answer });
    refused.delete(question.detail);
  }
  return reply;
}

/** Shows an outcome, and runs the button that is pressed on it. */
export async function conclude(server: Server, uri: Call["uri"], outcome: Outcome): Promise<void> {
  const { message, buttons } = outcome;
  const unedited = outcome.settled.filter((id) => !openPageOf(id)?.isDirty);
  await closePages([...outcome.forgotten, ...unedited]);
  if (outcome.opens_walkthrough) {
    await vscode.commands.executeCommand("superclawd.ui.learn", uri);
  }
  await openPages(server, uri, outcome.pages, { viewColumn: vscode.ViewColumn.Beside });
  if (outcome.is_notable || buttons.length) {
    const pressed = await vscode.window.showInformationMessage(inert(message), ...buttons);
    return pressed && act(server, pressed.call);
  }
  if (message) {
    flash(message);
  }
}

async function answerTo(question: Question, call: Call): Promise<string | undefined> {
  const { kind, prompt: title, detail, options } = question;
  if (kind === "save") {
    return savePages(call.ids ?? []);
  }
  if (kind === "text") {
    const value = refused.get(detail) ?? question.value;
    const box = { title, placeHolder: detail, value, ignoreFocusOut: true };
    const text = await vscode.window.showInputBox(box);
    return text?.trim() || question.is_optional ? text : undefined;
  }
  if (kind === "confirm") {
    const buttons = options.map(({ label, value }) => ({ title: label, value }));
    const dialog = { modal: true, detail };
    return (await vscode.window.showWarningMessage(inert(title), dialog, ...buttons))?.value;
  }
  const items = options.map(({ value, label, detail }) => ({
    value,
    label: inert(label),
    description: inert(detail),
  }));
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true }))?.value;
}

/** Runs an action, given by name or by key, on these rows as they were shown. */
export async function actOn(
  server: Server,
  subjects: Subject[],
  which: Pick<Call, "action" | "key">,
): Promise<void> {
  await Promise.all(callsFor(subjects).map((call) => act(server, { ...call, ...which })));
}

/** The manifest's menus match against this. */
export function contextOf(row: Row): string {
  return [...row.actions, row.actions.length ? "act" : "", row.place ? "goToCode" : ""].join(" ");
}

/** Each command in a row's menu runs the action of its name. `act` lets the server offer all. */
export function registerActions(server: Server, manifest: Manifest): vscode.Disposable[] {
  /** The active page's row as it was last drawn, which is what its buttons act on. */
  let onPage: Subject[] = [];

  async function openMemory(page = vscode.window.activeTextEditor?.document.uri) {
    if (page?.scheme !== PAGE_SCHEME) {
      return [];
    }
    const { uri, id } = memoryOf(page);
    return (await server.ask("rows", { uri, ids: [id] })).rows.map((row) => ({ uri, row }));
  }

  async function updateMenus(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const subjects = await openMemory().catch(() => []);
    if (editor === vscode.window.activeTextEditor) {
      onPage = subjects;
      setContext("pageActions", subjects.map(({ row }) => contextOf(row)).join());
    }
  }

  /** A row's command gets that row, and the whole selection if it is part of one. */
  async function run(name: string, given: Given, selection?: unknown): Promise<void> {
    const action = name === "act" ? undefined : name;
    if (given && "group" in given) {
      return act(server, { uri: given.uri, action, group: given.group.id });
    }
    if (given && "row" in given) {
      const subjects: Subject[] = Array.isArray(selection) ? selection : [given];
      const rows = subjects.filter((node) => "row" in node);
      return actOn(server, rows, { action });
    }
    const isActive = !given || `${given}` === `${vscode.window.activeTextEditor?.document.uri}`;
    const [call] = callsFor(isActive && onPage.length ? onPage : await openMemory(given));
    return act(server, { uri: here(), ...call, action });
  }

  const inMenu = manifest.contributes.menus["view/item/context"] ?? [];
  const names = new Set(inMenu.map((entry) => entry.command.replace("superclawd.ui.", "")));
  names.delete("goToCode");
  server.takeOver("perform", (call: Call) => act(server, call));
  return [
    server.onDidReport(({ uri, outcome }) => attempt(() => conclude(server, uri, outcome))),
    server.onDidChange(updateMenus),
    vscode.window.onDidChangeActiveTextEditor(() => {
      onPage = [];
      return updateMenus();
    }),
    rowCommand("goToCode", async (given?: Subject | vscode.Uri) => {
      const [subject] = given && "row" in given ? [given] : await openMemory(given);
      return subject && goTo(subject, { viewColumn: vscode.ViewColumn.One });
    }),
    ...[...names].map((name) =>
      rowCommand(name, (given: Given, selection?: unknown) => run(name, given, selection)),
    ),
  ];
}

/**
 * A command that takes rows, or else acts on the open page. VS Code passes undefined for a row that
 * has gone or is being redrawn, and the page must not stand in for that.
 */
function rowCommand<A extends unknown[]>(name: string, work: (...args: A) => unknown) {
  return command(name, (...args: A) => {
    const [given, selection] = args;
    const rows = Array.isArray(selection) ? [given, ...selection] : [given];
    if (args.length && !rows.every(Boolean)) {
      throw new Error("the list has just changed, so nothing was done. Try again.");
    }
    return work(...args);
  });
}

/** One call for each repository. */
function callsFor(subjects: Subject[]): Call[] {
  return [...new Set(subjects.map(({ uri }) => uri))].map((uri) => {
    const rows = subjects.filter((subject) => subject.uri === uri).map(({ row }) => row);
    const shown = Object.fromEntries(rows.map((row) => [row.id, row.stamp]));
    return { uri, ids: rows.map((row) => row.id), shown };
  });
}
