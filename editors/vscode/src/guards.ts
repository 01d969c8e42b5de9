/** "Guard against this": a form to adjust and try a guard before it is saved. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { showPlace } from "./places";
import type { FormField, GuardForm, Place } from "./protocol";
import { selected } from "./remember";
import { pickRow } from "./rows";
import type { Server } from "./server";
import { command, flash, inert } from "./ui";

type Target = { uri: string; range: Range };
type Entry = vscode.QuickPickItem & { save?: "new" | "existing"; field?: FormField; place?: Place };

export function registerGuards(server: Server): vscode.Disposable[] {
  server.takeOver("guardSelection", (target: Target) => guardAgainst(server, target));
  return [command("guardSelection", () => guardAgainst(server, selected()))];
}

/** Backing out of any step returns to the form, and only leaving the form drops the draft. */
async function guardAgainst(server: Server, { uri, range }: Target): Promise<void> {
  const origin = vscode.window.activeTextEditor;
  const selection = origin?.selection;
  let form = await server.ask("draftGuard", { uri, range });
  for (let entry = await pickEntry(form); entry; entry = await pickEntry(form)) {
    const { guard } = form;
    if (entry.field) {
      const value = await askFor(entry.field);
      if (value !== undefined) {
        form = await server.ask("draftGuard", { uri, guard, field: entry.field.name, value });
        if (!form.is_sound) {
          void vscode.window.showWarningMessage(inert(form.verdict)); // too long for the picker
        }
      }
    } else if (entry.place) {
      await preview(entry.place);
    } else {
      const owner = await (entry.save === "new" ? askForLesson() : askForMemory(server, uri));
      if (owner) {
        flash((await server.ask("saveGuard", { uri, guard, ...owner })).message);
        break;
      }
    }
  }
  if (origin) {
    await vscode.window.showTextDocument(origin.document, { selection });
  }
}

async function pickEntry(form: GuardForm): Promise<Entry | undefined> {
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const saves: Entry[] = [
    { label: "$(add) Save with a new lesson…", save: "new" },
    { label: "$(link) Save on an existing memory…", save: "existing" },
  ];
  const entries: Entry[] = [
    ...(form.is_sound ? saves : []),
    separator("adjust"),
    ...form.fields.map((field) => ({
      label: field.label,
      description: inert(field.value) || "none",
      field,
    })),
    separator("matches"),
    ...form.matches.map(({ label, text, place }) => ({
      label: `$(search) ${inert(label)}`,
      description: inert(text),
      place,
    })),
  ];
  return vscode.window.showQuickPick(entries, {
    title: "Guard against this",
    placeHolder: form.verdict,
    ignoreFocusOut: true,
    onDidSelectItem: ({ place }: Entry) => place && preview(place),
  });
}

async function askFor({ label, value, prompt, choices }: FormField): Promise<string | undefined> {
  const options = { title: label, ignoreFocusOut: true };
  if (!choices.length) {
    return vscode.window.showInputBox({ ...options, value, prompt });
  }
  const items = choices.map((choice) => ({ label: choice.value, description: choice.detail }));
  return (await vscode.window.showQuickPick(items, { ...options, placeHolder: prompt }))?.label;
}

async function askForLesson(): Promise<{ text: string } | undefined> {
  const text = await vscode.window.showInputBox({
    title: "The lesson",
    placeHolder: "Why is this a mistake, and what should be done instead?",
    ignoreFocusOut: true,
  });
  return text?.trim() ? { text } : undefined;
}

async function askForMemory(server: Server, uri: string): Promise<{ id: string } | undefined> {
  const query = await vscode.window.showInputBox({
    title: "Find the memory",
    placeHolder: "Some words, or nothing for the newest",
    ignoreFocusOut: true,
  });
  if (query !== undefined) {
    const { rows, note } = await server.ask("search", { uri, query });
    const row = await pickRow(rows, note ?? "Guard which memory?");
    return row && { id: row.id };
  }
}

function preview(place: Place): Promise<void> {
  return showPlace(place, { preview: true, preserveFocus: true });
}
