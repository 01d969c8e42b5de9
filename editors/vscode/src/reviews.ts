/** The latest review of each repository in the window, for the list and the status item. */

import * as path from "node:path";
import * as vscode from "vscode";
import { here } from "./places";
import type { Overview, Review } from "./protocol";
import type { Server } from "./server";
import { debounced, messageOf } from "./ui";

const PAUSE_MS = 150;
const NOTHING: Overview = { reviews: [], here: null, waiting: 0, decay: [], failure: null };

export class Reviews {
  overview = NOTHING;
  /** Whether the list is in view. The status item alone needs less from the server. */
  isListed = false;

  private readonly changed = new vscode.EventEmitter<void>();
  /** From a file's folder to its repository, so that most tab switches ask for nothing. */
  private readonly repositories = new Map<string, string>();
  private place = here();
  private round = 0;

  readonly onDidChange = this.changed.event;
  readonly refresh = debounced(PAUSE_MS, () => this.load());

  constructor(private readonly server: Server) {}

  get all(): Review[] {
    return this.overview.reviews;
  }

  get current(): Review | undefined {
    const uri = this.place && this.repositories.get(this.keyOf(this.place));
    return this.all.find((review) => review.uri === uri) ?? this.all[0];
  }

  listen(): vscode.Disposable[] {
    return [
      this.server.onDidChange(this.refresh),
      vscode.workspace.onDidSaveTextDocument(this.refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(this.refresh),
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
    ];
  }

  async load(): Promise<void> {
    const round = ++this.round;
    const { place } = this;
    let overview = NOTHING;
    if (this.server.state === "running") {
      overview = await this.server
        .ask("reviewFolders", { uri: place, topics: this.isListed })
        .catch((error) => ({ ...NOTHING, failure: messageOf(error) }));
    }
    if (place && overview.here) {
      this.repositories.set(this.keyOf(place), overview.here);
    }
    if (round === this.round) {
      this.overview = overview;
      this.changed.fire();
    }
  }

  private follow(): void {
    const before = this.current;
    this.place = here();
    const uri = this.place && this.repositories.get(this.keyOf(this.place));
    if (this.place && !this.all.some((review) => review.uri === uri)) {
      this.refresh();
    } else if (this.current !== before) {
      this.changed.fire();
    }
  }

  private keyOf(place: string): string {
    const isFile = vscode.workspace.textDocuments.some(({ uri }) => `${uri}` === place);
    return isFile ? path.posix.dirname(place) : place;
  }
}
