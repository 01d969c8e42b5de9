/** How a memory looks in a list, and choosing among several. */

import * as vscode from "vscode";
import type { Row } from "./protocol";
import { inert } from "./ui";

export type Item = vscode.QuickPickItem & { row: Row };

export const ICONS: Record<string, vscode.ThemeIcon> = {
  memory: new vscode.ThemeIcon("debug-breakpoint-log", new vscode.ThemeColor("charts.blue")),
  locked: new vscode.ThemeIcon("lock"),
  stale: new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground")),
  retired: new vscode.ThemeIcon("archive", new vscode.ThemeColor("disabledForeground")),
  guard: new vscode.ThemeIcon("shield", new vscode.ThemeColor("charts.blue")),
  pending: new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground")),
};

export function itemOf(row: Row): Item {
  return {
    row,
    label: inert(row.title),
    description: inert(row.detail),
    detail: inert(row.excerpt) || undefined,
    iconPath: ICONS[row.mark],
  };
}

export async function pickRow(rows: Row[], title: string): Promise<Row | undefined> {
  const options = { title, matchOnDescription: true, matchOnDetail: true };
  return (await vscode.window.showQuickPick(rows.map(itemOf), options))?.row;
}
