/** The review list. */

import * as vscode from "vscode";
import { contextOf } from "./actions";
import { openPage } from "./places";
import type { Group, GuardLine, GuardSubject, Requests, Review, Subject } from "./protocol";
import type { Reviews } from "./reviews";
import { ICONS } from "./rows";
import type { Server } from "./server";
import { command, flash, setContext } from "./ui";

const PAGE_ROWS = 100;
// Listed rows count as seen, and VS Code does not tell which of them are on the screen.
const NEW_ROWS = 20;
const FOLDED = /^(topic|retired|superseded)/;
const BADGE_SCHEME = "superclawd-badge";
const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

type Revisions = Record<string, number>;

type Node = { id: string; uri: string; parent?: Node } & (
  | { review: Review }
  | { group: Group }
  | Subject
  | GuardSubject
  | { more: number }
);

export function registerTree(server: Server, reviews: Reviews): vscode.Disposable[] {
  const tree = new Tree(server, reviews);
  const view = vscode.window.createTreeView("superclawd.review", {
    treeDataProvider: tree,
    canSelectMany: true,
  });
  reviews.isListed = view.visible;

  function redraw(): void {
    const waiting = reviews.all.reduce((sum, review) => sum + review.waiting, 0);
    const { current, failure } = reviews;
    const isOff = current?.enabled === false;
    view.badge = { value: waiting, tooltip: `${waiting} to review` };
    view.message = failure ?? (isOff ? current.notes[0] : current?.problems.join("\n"));
    setContext("empty", !!current && !isOff && reviews.all.every(({ groups }) => !groups.length));
    tree.redraw();
  }

  async function markSeen(seen: (Requests["markSeen"][0] & { uri: string })[]): Promise<void> {
    await Promise.all(seen.map((params) => server.ask("markSeen", params)));
    reviews.refresh();
  }

  async function reviewDecay(): Promise<void> {
    await reviews.load();
    const nodes = await tree.groupsAt("attention", ["retired", "expiring"]);
    for (const node of nodes) {
      await view.reveal(node, { expand: true, focus: true });
    }
    if (!nodes.length) {
      void vscode.window.showInformationMessage(
        "No memory is about to expire, and none is retired.",
      );
    }
  }

  return [
    view,
    reviews.onDidChange(redraw),
    // A narrow side bar cuts a row's description short, but never its badge.
    vscode.window.registerFileDecorationProvider({
      provideFileDecoration: (uri) => (uri.scheme === BADGE_SCHEME ? { badge: uri.path } : null),
    }),
    // What was in front of the user stays under "Newly learned" until they leave the view.
    view.onDidChangeVisibility(({ visible }) => {
      reviews.isListed = visible;
      if (visible) {
        reviews.refresh();
      } else {
        markSeen(tree.takeShown()).catch((error) => server.log.warn(`${error}`));
      }
    }),
    command("review", () => vscode.commands.executeCommand("superclawd.review.focus")),
    command("decayReview", reviewDecay),
    command("markSeen", async () => {
      const enabled = reviews.all.filter((review) => review.enabled);
      await markSeen(enabled.map(({ uri, through }) => ({ uri, through })));
      flash("Marked as seen");
    }),
    command("read", ({ uri, row }: Subject) => openPage(uri, row, { preserveFocus: true })),
    command("showMore", (group: string) => tree.showMore(group)),
  ];
}

class Tree implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly limits = new Map<string, number>();
  private readonly shown = new Map<string, Revisions>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly reviews: Reviews,
  ) {}

  redraw(): void {
    this.changed.fire(undefined);
  }

  showMore(group: string): void {
    this.limits.set(group, 2 * (this.limits.get(group) ?? PAGE_ROWS));
    this.redraw();
  }

  /** For each repository, the new memories that have been listed since the last call. */
  takeShown(): { uri: string; shown: Revisions }[] {
    const taken = [...this.shown].map(([uri, shown]) => ({ uri, shown }));
    this.shown.clear();
    return taken;
  }

  async groupsAt(outer: string, ids: string[]): Promise<Node[]> {
    const roots = await this.getChildren();
    const repository = roots.find(
      (node) => "review" in node && node.review === this.reviews.current,
    );
    const top = repository ? await this.getChildren(repository) : roots;
    const parent = top.find((node) => "group" in node && node.group.id === outer);
    const inner = parent ? await this.getChildren(parent) : [];
    return ids.flatMap((id) => inner.filter((node) => "group" in node && node.group.id === id));
  }

  getParent(node: Node): Node | undefined {
    return node.parent;
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (!parent) {
      const [only, ...others] = this.reviews.all;
      return only && !others.length
        ? groupNodes(only.uri, only.groups)
        : this.reviews.all.map((review) => ({ id: review.uri, uri: review.uri, review }));
    }
    if ("review" in parent) {
      return groupNodes(parent.uri, parent.review.groups, parent);
    }
    if ("row" in parent) {
      const { id, uri } = parent;
      return parent.row.guards.map((guard) => ({ id: `${id} ${guard.id}`, uri, parent, guard }));
    }
    if (!("group" in parent)) {
      return [];
    }
    const { groups } = parent.group;
    return groups.length ? groupNodes(parent.uri, groups, parent) : this.rows(parent, parent.group);
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { id } = node;
    if ("review" in node) {
      const iconPath = new vscode.ThemeIcon("repo");
      return { id, label: node.review.repository, iconPath, collapsibleState: Expanded };
    }
    if ("group" in node) {
      const isFolded = FOLDED.test(node.group.id);
      return {
        id,
        label: node.group.label,
        description: node.group.count.toLocaleString("en"),
        collapsibleState: isFolded ? Collapsed : Expanded,
        contextValue: node.group.id === "waiting" ? "approve" : undefined,
      };
    }
    if ("more" in node) {
      const command = {
        title: "",
        command: "superclawd.ui.showMore",
        arguments: [node.parent?.id],
      };
      return { id, label: `${node.more.toLocaleString("en")} more…`, command };
    }
    if ("guard" in node) {
      return { id, ...guardItem(node.guard) };
    }
    const { uri, row } = node;
    return {
      id,
      label: row.title,
      description: row.detail,
      resourceUri: row.badge ? vscode.Uri.parse(`${BADGE_SCHEME}:${row.badge}`) : undefined,
      tooltip: new vscode.MarkdownString(row.preview),
      iconPath: ICONS[row.mark],
      collapsibleState: row.guards.length ? Expanded : None,
      contextValue: contextOf(row),
      command: { title: "Read", command: "superclawd.ui.read", arguments: [{ uri, row }] },
    };
  }

  private async rows(parent: Node, group: Group): Promise<Node[]> {
    const { id, uri } = parent;
    const limit = this.limits.get(id) ?? (group.id === "new" ? NEW_ROWS : PAGE_ROWS);
    this.limits.set(id, limit);
    const { rows, more } = await this.server
      .ask("reviewGroup", { uri, group: group.id, limit })
      .catch(() => ({ rows: [], more: 0 })); // the view's message says why
    if (group.id === "new" && this.reviews.isListed) {
      const revisions = Object.fromEntries(rows.map((row) => [row.id, row.revision]));
      this.shown.set(uri, { ...this.shown.get(uri), ...revisions });
    }
    const nodes: Node[] = rows.map((row) => ({ id: `${id} ${row.id}`, uri, parent, row }));
    return more ? [...nodes, { id: `${id} more`, uri, parent, more }] : nodes;
  }
}

function guardItem({ summary, pattern, standing, preview, actions }: GuardLine): vscode.TreeItem {
  const color = actions.includes("approve") ? "list.warningForeground" : "charts.blue";
  return {
    label: pattern,
    description: standing ? `${summary} · ${standing}` : summary,
    tooltip: new vscode.MarkdownString(preview),
    iconPath: new vscode.ThemeIcon("shield", new vscode.ThemeColor(color)),
    contextValue: actions.map((action) => `${action}Guard`).join(" "),
  };
}

function groupNodes(uri: string, groups: Group[], parent?: Node): Node[] {
  return groups.map((group) => ({ id: `${uri} ${group.id}`, uri, parent, group }));
}
