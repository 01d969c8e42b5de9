/** The review list. */

import * as vscode from "vscode";
import { actOn, contextOf } from "./actions";
import { Drawing } from "./drawing";
import { openPages } from "./places";
import type { Group, Overview, Requests, Review, Row, Subject } from "./protocol";
import type { Reviews } from "./reviews";
import { ICONS } from "./rows";
import type { Server } from "./server";
import { command, flash, setContext } from "./ui";

const PAGE_ROWS = 100;
const LOOKS_FOR_FOCUS = 40;
const ROW_SCHEME = "superclawd-row";
const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

type Revisions = Record<string, number>;
/** What a row's URI carries. */
type Rendered = { badge?: string | null; uri?: string; seen?: Revisions };

type Node = { id: string; uri: string; parent?: Node } & (
  | { review: Review }
  | { group: Group }
  | Subject
  | { more: number }
);

export function registerTree(server: Server, reviews: Reviews): vscode.Disposable[] {
  const drawing = new Drawing(() =>
    reviews.all.map(({ uri, repository, groups }) => [uri, repository, groups]),
  );
  const tree = new Tree(server, reviews, drawing);
  const view = vscode.window.createTreeView("superclawd.review", {
    treeDataProvider: tree,
    canSelectMany: true,
  });
  reviews.isListed = view.visible;

  function redraw(): void {
    const { current } = reviews;
    const { waiting, failure } = reviews.overview;
    const isOff = current?.enabled === false;
    view.badge = { value: waiting, tooltip: `${waiting} to review` };
    view.message = failure ?? (isOff ? current.notes[0] : current?.problems.join("\n"));
    setContext("empty", !!current && !isOff && reviews.all.every(({ groups }) => !groups.length));
    void drawing.update(view.visible);
  }

  async function markSeen(seen: (Requests["markSeen"][0] & { uri: string })[]): Promise<void> {
    await Promise.all(seen.map((params) => server.ask("markSeen", params)));
    reviews.refresh();
  }

  async function reviewDecay(): Promise<void> {
    await vscode.commands.executeCommand("superclawd.review.focus");
    await reviews.load();
    await drawing.update(view.visible);
    const nodes = tree.groupsAt(reviews.overview.decay);
    for (const node of [...nodes].reverse()) {
      await view.reveal(node, { expand: true, focus: true });
    }
    if (!nodes.length) {
      void vscode.window.showInformationMessage(
        "No memory is about to expire, and none is retired.",
      );
    }
  }

  /** The selection if the focus is in it, or else the focused row. */
  async function rowsAtHand(): Promise<Subject[]> {
    for (let look = 0; look < LOOKS_FOR_FOCUS; look++) {
      const { steps } = drawing;
      // The arrow keys move only the focus, which the API hides. Toggling its selection reveals it.
      const before = view.selection;
      await vscode.commands.executeCommand("list.toggleSelection");
      const toggled = view.selection;
      await vscode.commands.executeCommand("list.toggleSelection");
      if (drawing.isAtRestSince(steps) && toggled.length !== before.length) {
        const added = toggled.filter((node) => !before.some(({ id }) => id === node.id));
        return (added.length ? added : before).filter((node) => "row" in node);
      }
      await drawing.settled();
    }
    return [];
  }

  return [
    view,
    command("pressKey", async (key: string) => actOn(server, await rowsAtHand(), { key })),
    reviews.onDidChange(redraw),
    vscode.window.registerFileDecorationProvider(tree),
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
    command("read", ({ uri, row }: Subject) =>
      openPages(server, uri, row.pages, { preserveFocus: true }),
    ),
    command("showMore", (group: string) => {
      tree.showMore(group);
      return drawing.update(view.visible);
    }),
  ];
}

class Tree implements vscode.TreeDataProvider<Node>, vscode.FileDecorationProvider {
  private readonly limits = new Map<string, number>();
  private readonly shown = new Map<string, Revisions>();
  readonly onDidChangeTreeData: vscode.Event<undefined>;

  constructor(
    private readonly server: Server,
    private readonly reviews: Reviews,
    private readonly drawing: Drawing,
  ) {
    this.onDidChangeTreeData = drawing.onDidChange;
  }

  showMore(group: string): void {
    this.limits.set(group, 2 * (this.limits.get(group) ?? PAGE_ROWS));
  }

  /**
   * A narrow side bar cuts a row's description short, but never its badge. VS Code asks for a
   * badge when it first puts the row on the screen, which is the only way to learn of that.
   */
  provideFileDecoration({ scheme, query }: vscode.Uri): vscode.FileDecoration | undefined {
    const { badge, uri, seen }: Rendered = scheme === ROW_SCHEME ? JSON.parse(query) : {};
    if (uri && seen) {
      this.shown.set(uri, { ...this.shown.get(uri), ...seen });
    }
    return badge ? { badge } : undefined;
  }

  /** For each repository, the new memories that have been on the screen since the last call. */
  takeShown(): { uri: string; shown: Revisions }[] {
    const taken = [...this.shown].map(([uri, shown]) => ({ uri, shown }));
    this.shown.clear();
    return taken;
  }

  groupsAt(wanted: Overview["decay"]): Node[] {
    const nodes = this.headings();
    for (const node of nodes) {
      nodes.push(...this.headings(node));
    }
    return wanted.flatMap(([uri, group]) => nodes.filter(({ id }) => id === `${uri} ${group}`));
  }

  getParent(node: Node): Node | undefined {
    return node.parent;
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    this.drawing.noteAsked(!parent);
    if (parent && "row" in parent) {
      return rowNodes(parent, parent.row.children);
    }
    const holdsRows = parent && "group" in parent && !parent.group.groups.length;
    return holdsRows ? this.rows(parent, parent.group) : this.headings(parent);
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { id } = node;
    if ("review" in node) {
      const iconPath = new vscode.ThemeIcon("repo");
      return { id, label: node.review.repository, iconPath, collapsibleState: Expanded };
    }
    if ("group" in node) {
      return {
        id,
        label: node.group.label,
        description: node.group.count.toLocaleString("en"),
        collapsibleState: node.group.is_folded ? Collapsed : Expanded,
        contextValue: node.group.action?.name,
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
    const { uri, row, parent } = node;
    const isNew = parent && "group" in parent && parent.group.tracks_seen;
    const seen = isNew ? { [row.id]: row.revision } : undefined;
    const query = JSON.stringify({ badge: row.badge, uri, seen } satisfies Rendered);
    return {
      id,
      label: row.title,
      description: row.detail,
      resourceUri: vscode.Uri.from({ scheme: ROW_SCHEME, path: `/${row.id}`, query }),
      tooltip: new vscode.MarkdownString(row.preview),
      iconPath: ICONS[row.mark] ?? ICONS.memory,
      collapsibleState: row.children.length ? Expanded : None,
      contextValue: contextOf(row),
      command: { title: "Read", command: "superclawd.ui.read", arguments: [{ uri, row }] },
    };
  }

  private headings(parent?: Node): Node[] {
    if (!parent) {
      const [only, ...others] = this.reviews.all;
      return only && !others.length
        ? groupNodes(only.uri, only.groups)
        : this.reviews.all.map((review) => ({ id: review.uri, uri: review.uri, review }));
    }
    const holder = "review" in parent ? parent.review : "group" in parent ? parent.group : null;
    return groupNodes(parent.uri, holder?.groups ?? [], parent);
  }

  private async rows(parent: Node, group: Group): Promise<Node[]> {
    const { id, uri } = parent;
    const load = () =>
      this.server
        .ask("reviewGroup", { uri, group: group.id, limit: this.limits.get(id) ?? PAGE_ROWS })
        .catch(() => ({ rows: [], more: 0, note: null })); // the view's message says why
    const { rows, more } = await this.drawing.page(id, load);
    const nodes = rowNodes(parent, rows);
    return more ? [...nodes, { id: `${id} more`, uri, parent, more }] : nodes;
  }
}

function rowNodes(parent: Node, rows: Row[]): Node[] {
  return rows.map((row) => ({ id: `${parent.id} ${row.id}`, uri: parent.uri, parent, row }));
}

function groupNodes(uri: string, groups: Group[], parent?: Node): Node[] {
  return groups.map((group) => ({ id: `${uri} ${group.id}`, uri, parent, group }));
}
